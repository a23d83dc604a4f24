import { createConditionMatcher, findConditionFault } from './condition';

const user = { id: 'u', email: 'member@example.com', role: 'MEMBER', groups: ['finance'] };
const matcher = (args, input = '') =>
  createConditionMatcher({
    args,
    input,
    user,
    context: {},
    tool: { name: 'pay', effect: 'write' },
  });
const numbers = (length) => Array.from({ length }, (_, at) => at);

test.each([
  ['args.amount * 2 > 100', { amount: 50.5 }, { amount: 50 }],
  ['args.to.matches("(?i)@RIVAL\\\\.example$")', { to: 'a@rival.example' }, { to: 'a@b.example' }],
  ['args.to.exists(a, a.matches("^x"))', { to: ['a', 'xa'] }, { to: ['a', 'ax'] }],
  ['args.rows.filter(r, r.n > 1).exists(r, r.n < 3)', { rows: [{ n: 2 }] }, { rows: [{ n: 3 }] }],
  ['args.a.exists(x, args.b.exists(y, x == y))', { a: [1], b: [1] }, { a: numbers(40), b: [-1] }],
  ['args.to.split(",").exists(a, a == "x")', { to: 'a,x' }, { to: 'a,b' }],
  ['has(args.force) && "finance" in user.groups', { force: true }, {}],
])('%s tells calls apart', (when, matching, other) => {
  expect([matcher(matching)(when), matcher(other)(when)]).toEqual([true, false]);
});

test.each(['args.missing > 1', 'args.text > 1', 'args.text', 'not CEL ('])(
  'a condition that gives no plain false matches: %s',
  (when) => {
    expect(matcher({ text: '' })(when)).toBe(true);
  },
);

test('a pattern that would backtrack without end gives its true answer', () => {
  expect(matcher({ text: `${'a'.repeat(5000)}!` })('args.text.matches("^(a+)+$")')).toBe(false);
});

test('a long message can still be searched', () => {
  expect(matcher({}, 'a'.repeat(1 << 20))('input.contains("password")')).toBe(false);
});

test.each([
  'args.list.exists(a, args.list.exists(b, args.list.exists(c, c < 0.0)))',
  'args.list.exists(a, -1.0 in args.list)',
  `size([args.text]${'.map(a, a + a)'.repeat(40)}) == 0`,
  'args.text.split("").join(args.text) == ""',
  'duration(args.text) < duration("0s")',
])('a condition that would take too long matches: %s', (when) => {
  expect(findConditionFault(when)).toBeUndefined();
  expect(matcher({ list: numbers(20_000), text: '1'.repeat(100_000) })(when)).toBe(true);
});

test('the conditions of one call share a limit, and one costly condition leaves room for others', () => {
  const matches = matcher({ list: numbers(2000) });
  expect(matches('args.list.exists(a, -1.0 in args.list)')).toBe(true);
  const answers = numbers(100).map(() => matches('args.list.exists(a, a < 0.0)'));
  expect([answers[0], answers.at(-1)]).toEqual([false, true]);
});

test.each([
  ['input.matches(args.pattern)', 'pattern in quotes'],
  ['input.matches("(?=a)")', 'regexp'],
  ['input.matches("((abcdef){30}){30}")', 'repeats too much'],
  ['cel.bind(a, input + input, a == "")', 'not supported'],
  ['user.name == "a"', 'name'],
  ['1 + 1', 'true or false'],
  [`input == "${'a'.repeat(2000)}"`, 'at most 2000'],
])('condition %# is refused at load', (when, fault) => {
  expect(findConditionFault(when)).toContain(fault);
});
