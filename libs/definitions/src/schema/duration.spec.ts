import fc from 'fast-check';
import { fuzzing, junkLike } from '../../../../test/support/fuzz';
import { durationUpTo, formatDuration } from './duration';

const LONGEST = 90 * 86_400_000;
const duration = durationUpTo(90);

const unit = fc.constantFrom(
  ...Object.entries({
    'ms msec milliseconds': 1,
    's sec seconds': 1000,
    'm min minute': 60_000,
    'h hrs hours': 3_600_000,
    'd day days': 86_400_000,
    'w week weeks': 604_800_000,
  }).flatMap(([names, length]) => names.split(' ').map((name) => ({ name, length }))),
);
const space = fc.constantFrom('', ' ', '  ', '\u00a0');
const term = fc.tuple(fc.integer({ min: 1, max: 4 }), space, unit, space);
const spellings = fc.array(term, { minLength: 1, maxLength: 3 }).map((terms) => ({
  text: terms.map(([count, inner, { name }, outer]) => count + inner + name + outer).join(''),
  length: terms.reduce((sum, [count, , { length }]) => sum + count * length, 0),
}));

test('every spelling of a duration, in any letter case, gives its length', () => {
  fc.assert(
    fc.property(spellings, ({ text, length }) => {
      expect([duration.parse(text), duration.parse(text.toUpperCase())]).toEqual([length, length]);
    }),
    fuzzing(200),
  );
});

test('every length reads back as it is written', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: LONGEST }), unit, (any, { length }) => {
      const rounded = any - (any % length) || any;
      expect(duration.parse(formatDuration(rounded))).toBe(rounded);
    }),
    fuzzing(200),
  );
});

test('any other text is a length within the limit with no sign ignored, or gets advice', () => {
  fc.assert(
    fc.property(junkLike(spellings.map(({ text }) => text)), (text) => {
      const { data, error } = duration.safeParse(text);
      const advised = /^must be (a duration|at least|at most)/.test(error?.issues[0].message);
      const sound =
        Number.isInteger(data) && data >= 1 && data <= LONGEST && /^[\da-z.\s]+$/i.test(text);
      expect(error ? advised : sound).toBe(true);
    }),
    fuzzing(500),
  );
});
