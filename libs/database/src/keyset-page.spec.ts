import fc from 'fast-check';
import { fuzzing, junkCursorLike, outcomeOf } from '../../../test/support/fuzz';
import { decodeCursor, encodeCursor } from './keyset-page';

const positions = fc.record({
  createdAt: fc.date({ min: new Date(0), max: new Date('5000-01-01'), noInvalidDate: true }),
  id: fc.uuid({ version: 7 }),
});

test('a cursor reads back as its position', () => {
  fc.assert(
    fc.property(positions, (position) => {
      expect(decodeCursor(encodeCursor(position), 'after')).toEqual(position);
    }),
    fuzzing(100),
  );
});

test('any other text is refused, unless it is the cursor of another position', () => {
  fc.assert(
    fc.property(junkCursorLike(positions.map(encodeCursor)), (text) => {
      expect([text, 'INVALID: "after" is not a cursor that this API returned.']).toContain(
        outcomeOf(() => encodeCursor(decodeCursor(text, 'after'))),
      );
    }),
    fuzzing(500),
  );
});
