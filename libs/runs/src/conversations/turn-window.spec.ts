import fc from 'fast-check';
import { fuzzing, junkCursorLike, outcomeOf } from '../../../../test/support/fuzz';
import { TurnWindow } from './turn-window';

/** How much each turn holds. */
const conversations = fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 8 });

function pageOf(sizes: number[], request) {
  const window = new TurnWindow(sizes.length, request);
  const items = sizes
    .flatMap((length, at) =>
      Array.from({ length }, (_, index) => ({ turn: at + 1, index, node: `${at + 1}/${index}` })),
    )
    .filter(({ turn }) => turn >= window.firstTurn && turn <= window.lastTurn);
  return window.toPage(items, () => Promise.resolve(0)).edges;
}

test('the cursor of any item leads to its neighbours, both ways', () => {
  fc.assert(
    fc.property(conversations, fc.integer({ min: 1, max: 4 }), fc.nat(), (sizes, size, place) => {
      const all = pageOf(sizes, { first: 100 });
      const at = place % all.length;
      const { cursor } = all[at];
      expect(pageOf(sizes, { first: size, after: cursor })).toEqual(
        all.slice(at + 1).slice(0, size),
      );
      expect(pageOf(sizes, { last: size, before: cursor })).toEqual(all.slice(0, at).slice(-size));
    }),
    fuzzing(100),
  );
});

test('any other text is refused, unless it is the cursor of a place that a turn could have', () => {
  const cursors = fc.constantFrom(...pageOf([2, 3], { first: 5 }).map(({ cursor }) => cursor));
  fc.assert(
    fc.property(junkCursorLike(cursors), (after) => {
      const firstTurn = outcomeOf(() => new TurnWindow(2, { after }).firstTurn);
      if (firstTurn === 'INVALID: "after" is not a cursor that this API returned.') return;
      expect(firstTurn).toEqual(expect.any(Number));
      expect(Buffer.from(after, 'base64url').toString()).toMatch(RegExp(`^${firstTurn}\\.\\d+$`));
    }),
    fuzzing(500),
  );
});
