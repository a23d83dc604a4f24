import { describeDifference, findDifferences } from './versions';

test.each([
  [{ a: 1, b: { c: 2 } }, { b: { c: 2 }, a: 1 }, []],
  [{ a: { b: 1 } }, { a: { b: 2, c: false } }, ['change a.b from 1 to 2', 'add a.c: false']],
  [{ constructor: 1 }, {}, ['remove constructor: 1']],
  [{ a: [{ n: 1 }, { n: 2 }] }, { a: [{ n: 2 }] }, ['remove a: {"n":1}']],
  [
    { a: [{ n: 1 }, { n: 2 }] },
    { a: [{ n: 2 }, { n: 1 }] },
    ['change a from [{"n":1},{"n":2}] to [{"n":2},{"n":1}]'],
  ],
  [{ a: 'x\ny\nz' }, { a: 'x\nY\nz' }, ['change a:2 from "y" to "Y"']],
  [{ a: 'x\nx' }, { a: 'x\nx\nx' }, ['add a:3: "x"']],
  [{ a: '' }, { a: 'x'.repeat(300) }, [`change a from "" to "${'x'.repeat(199)}…`]],
])('%j against %j', (current, proposed, words) => {
  expect(findDifferences(current, proposed).map(describeDifference)).toEqual(words);
});
