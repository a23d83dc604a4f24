import { describeEdit } from './edit-view';
import { getText } from './line';

test('an edit shows what was changed, added and removed, and nothing else', () => {
  const before = { order: 'A', amount: 9, to: { bank: 'x', city: 'y' }, note: 'n' };
  const after = { order: 'A', amount: '9', to: { bank: 'z', city: 'y' }, 'a\nb': [1] };

  expect(describeEdit(before, after).map((line) => line.map(getText).join(''))).toEqual([
    'amount: 9 → "9"',
    'to.bank: "x" → "z"',
    'note: "n" → (none)',
    '"a\\nb": (none) → [1]',
  ]);
});
