import fc from 'fast-check';
import { fuzzing, junkLike } from '../../../../test/support/fuzz';
import { toElicitationId, parseElicitationId, parsePlaceId, toPositionId } from './ids';

const runId = fc.uuid({ version: 7 });

describe.each([
  ['a place', fc.record({ runId, sequence: fc.nat(999_999_999) }), toPositionId, parsePlaceId],
  [
    'an elicitation',
    fc.record({ runId, holdId: fc.string({ unit: 'binary', minLength: 1 }) }),
    ({ runId, holdId }) => toElicitationId(runId, holdId),
    parseElicitationId,
  ],
])('the id of %s', (_, values, write, parse) => {
  test('is safe in a path, and reads back', () => {
    fc.assert(
      fc.property(values, (value) => {
        expect(encodeURIComponent(write(value))).toBe(write(value));
        expect(parse(write(value))).toEqual(value);
      }),
      fuzzing(100),
    );
  });

  test('is read only from the text that we would write for it', () => {
    fc.assert(
      fc.property(junkLike(values.map(write)), (text) => {
        const value = parse(text);
        if (!value) return;
        expect(write(value)).toBe(text);
      }),
      fuzzing(1000),
    );
  });
});
