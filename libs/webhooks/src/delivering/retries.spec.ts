import { settlementOf } from './retries';

test('a receiver that keeps failing is tried at growing intervals for over a day, then given up', () => {
  const settlements = Array.from({ length: 11 }, (_, at) =>
    settlementOf({ statusCode: 500 }, at + 1),
  );
  expect(settlements.pop()).toEqual({ status: 'FAILED' });
  const pauses = settlements.map(({ retryInSeconds = NaN }) => retryInSeconds);
  expect(pauses).toEqual(pauses.toSorted((a, b) => a - b));
  expect(pauses.reduce((sum, pause) => sum + pause)).toBeGreaterThan(24 * 3600);
});
