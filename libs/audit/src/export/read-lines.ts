import { getBOMEncoding } from 'whatwg-encoding';

export interface Line {
  /** Its number in the file, as an editor counts. */
  place: number;
  text: string;
}

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Stands for a whole line with invalid bytes. Replacing only those could restore a sealed text. */
export const INVALID_TEXT = '\ufffd';

const LINE_FEEDS = {
  'UTF-8': Buffer.of(10),
  'UTF-16LE': Buffer.of(10, 0),
  'UTF-16BE': Buffer.of(0, 10),
};
type Encoding = keyof typeof LINE_FEEDS;

/**
 * Streams the lines that are not blank, as UTF-8 unless a byte order mark says otherwise.
 * It splits before it decodes, so that invalid bytes are reported at their own line.
 */
export async function* readLines(chunks: Chunks): AsyncGenerator<Line, undefined> {
  let rest = Buffer.alloc(0);
  let encoding: Encoding = 'UTF-8';
  let place = 0;
  for await (const chunk of chunks) {
    const searched = Math.max(rest.length - 1, 0);
    rest = Buffer.concat([rest, chunk]);
    if (place === 0) encoding = getBOMEncoding(rest) ?? 'UTF-8';
    const feed = LINE_FEEDS[encoding];
    let start = 0;
    for (let at = rest.indexOf(feed, searched); at >= 0; at = rest.indexOf(feed, at + 1)) {
      // In UTF-16, halves of two neighbouring characters can look like a line feed.
      if (at % feed.length !== 0) continue;
      yield* decodeLine(rest.subarray(start, at), encoding, ++place);
      start = at + feed.length;
    }
    rest = rest.subarray(start);
  }
  yield* decodeLine(rest, encoding, place + 1);
}

function decodeLine(bytes: Buffer, encoding: Encoding, place: number): Line[] {
  const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: place > 1 });
  try {
    const text = decoder.decode(bytes).replace(/\r$/, '');
    return text === '' ? [] : [{ place, text }];
  } catch {
    return [{ place, text: INVALID_TEXT }];
  }
}
