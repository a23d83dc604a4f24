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
  const edited = fc
    .tuple(valid, fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([text, edits]) =>
      edits.reduce((before, [place, cut, typed]) => {
        const at = place % (before.length + 1);
        return before.slice(0, at) + typed + before.slice(at + cut);
      }, text),
    );
  return fc.oneof({ arbitrary: edited, weight: 4 }, fc.string({ unit: character }));
}

/** Damaged on the outside, or well encoded around a damaged text. */
export function junkCursorLike(valid: fc.Arbitrary<string>): fc.Arbitrary<string> {
  const inside = junkLike(valid.map((cursor) => Buffer.from(cursor, 'base64url').toString()));
  return fc.oneof(
    junkLike(valid),
    inside.map((text) => Buffer.from(text).toString('base64url')),
  );
}

/** The value, or else the code and message of what was thrown. */
export function outcomeOf<Value>(parse: () => Value): Value | string {
  try {
    return parse();
  } catch (error) {
    const { code, message } = error as { code?: string; message: string };
    return `${String(code)}: ${message}`;
  }
}

/** The ways in which editors and shells save one text. */
export const SAVED_FORMS: Record<string, (text: string) => Buffer> = {
  'a byte order mark': (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  CR: (text) => Buffer.from(text.replaceAll('\n', '\r')),
  'CRLF converted twice': (text) => Buffer.from(text.replaceAll('\n', '\r\r\n')),
  'UTF-16 LE': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'UTF-16 BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};
