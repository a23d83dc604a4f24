import { randomUUID } from 'node:crypto';

export const PIECE_LENGTH = 16 * 1024;

/** Stands in for a long string. It never leaves the process, so no text can imitate it. */
const MARK = randomUUID();

/** A value's JSON, with long strings cut up, so that a writer that waits holds no copy of them. */
export function* stringifyInChunks(
  value: unknown,
  before: string,
  after: string,
): Generator<string> {
  const texts: string[] = [];
  const outline = JSON.stringify(value, (_key, each: unknown) => {
    if (typeof each !== 'string' || each.length <= PIECE_LENGTH) return each;
    texts.push(each);
    return MARK;
  });
  for (const [index, part] of `${before}${outline}${after}`.split(MARK).entries()) {
    yield part;
    const text = texts[index] ?? '';
    // Each half of a surrogate pair that is cut gets an escape, and parsing joins them again.
    for (let start = 0; start < text.length; start += PIECE_LENGTH) {
      yield JSON.stringify(text.slice(start, start + PIECE_LENGTH)).slice(1, -1);
    }
  }
}
