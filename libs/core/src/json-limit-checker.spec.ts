import fc from 'fast-check';
import { fuzzing } from '../../../test/support/fuzz';
import { isNestedDeeperThan } from './json';
import { countValues, findExceededLimit, JsonLimitChecker } from './json-limit-checker';

const valuesIn = (value) =>
  typeof value === 'object' && value !== null
    ? 1 + (Object.values(value).reduce<number>((sum, inner) => sum + valuesIn(inner), 0) || 1)
    : 1;

test('measures text as its parsed value, wherever it is cut', () => {
  const tricky = fc.string({ unit: fc.constantFrom('"', '\\', ',', '[', '}', '\n') });
  const values = fc.oneof(fc.jsonValue(), fc.array(fc.dictionary(tricky, tricky)));
  fc.assert(
    fc.property(values, fc.nat(), (value, cut) => {
      const text = JSON.stringify(value);
      const at = cut % text.length;
      const { values, deepest } = new JsonLimitChecker().add(text.slice(0, at)).add(text.slice(at));
      expect(values).toBe(valuesIn(value));
      expect(isNestedDeeperThan(value, deepest)).toBe(false);
      expect(deepest === 0 || isNestedDeeperThan(value, deepest - 1)).toBe(true);
    }),
    fuzzing(300),
  );
});

test('an open quote ends with its line', () => {
  expect(countValues(': "\n[1,2,3]')).toBe(4);
});

test('text at a limit passes, and text past it is told which', () => {
  const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);
  const flat = (values) => JSON.stringify(Array(values - 1).fill(0));
  expect([nested(100), flat(250_000)].map(findExceededLimit)).toEqual([undefined, undefined]);
  expect(findExceededLimit(nested(101))).toBe('is nested more than 100 levels deep');
  expect(findExceededLimit(flat(250_001))).toBe('has more than 250,000 values');
});
