import fc from 'fast-check';

const { FUZZ_SEED = '1', FUZZ_SCALE = '1' } = process.env;

/** The same few cases every time, unless FUZZ_SEED picks others or FUZZ_SCALE multiplies them. */
export function fuzzing(runs: number) {
  return { seed: Number(FUZZ_SEED), numRuns: runs * Number(FUZZ_SCALE) };
}

const SYNTAX = [...' \t\n\r\0\u00a0\u200b\ufeff\ud800.,:;/\\_-+*=#@$%&!?|~"\'`()[]{}<>019aeZ'];
const character = fc.oneof(
  fc.constantFrom(...SYNTAX),
  fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
);

/** Any text, but mostly a valid one with a few characters changed, which gets further in a parser. */
export function junkLike(valid: fc.Arbitrary<string>): fc.Arbitrary<string> {
  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.string({ unit: character, maxLength: 2 }));
  const edited = fc.tuple(valid, fc.array(edit, { minLength: 1, maxLength: 3 })).map(([text, edits]) =>
    edits.reduce((before, [place, cut, typed]) => {
      const at = place % (before.length + 1);
      return before.slice(0, at) + typed + before.slice(at + cut);
    }, text),
  );
  return fc.oneof({ arbitrary: edited, weight: 4 }, fc.string({ unit: character }));
}
