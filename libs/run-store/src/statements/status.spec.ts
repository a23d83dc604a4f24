import { changeStatus, buildRequeueSql } from './status';

test('no statement can be built for a change that the transition table forbids', () => {
  expect(() => buildRequeueSql({ from: ['SUSPENDED', 'COMPLETED'], where: 'true' })).toThrow(
    'A run cannot go from COMPLETED to PENDING',
  );
  expect(() => changeStatus({ from: ['PENDING'], to: 'FAILED', set: '', where: 'true' })).toThrow(
    'A run cannot go from PENDING to FAILED',
  );
});
