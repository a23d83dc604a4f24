export interface SavedLine {
  /** Its place in the file, as an editor counts. */
  place: number;
  text: string;
}

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const LINE_FEEDS = {
  'utf-8': Buffer.of(10),
  'utf-16le': Buffer.of(10, 0),
  'utf-16be': Buffer.of(0, 10),
};
type Encoding = keyof typeof LINE_FEEDS;

/** Replaces a whole line with invalid bytes. Replacing only those could restore a sealed text. */
const UNREADABLE = '\ufffd';

/** The lines of a file in UTF-8 or UTF-16, without blank ones, a byte order mark or a CR at the end. */
export async function* savedLines(chunks: Chunks): AsyncGenerator<SavedLine, undefined> {
  let place = 0;
  for await (const [bytes, encoding] of encodedLines(chunks)) {
    const line = decode(bytes, encoding, ++place);
    const text = line.endsWith('\r') ? line.slice(0, -1) : line;
    if (text !== '') yield { place, text };
  }
}

function decode(bytes: Buffer, encoding: Encoding, place: number): string {
  const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: place > 1 });
  try {
    return decoder.decode(bytes);
  } catch {
    return UNREADABLE;
  }
}

async function* encodedLines(chunks: Chunks): AsyncGenerator<[Buffer, Encoding]> {
  let rest = Buffer.alloc(0);
  let encoding: Encoding | undefined;
  for await (const chunk of chunks) {
    const searched = encoding ? Math.max(rest.length - 1, 0) : 0;
    rest = Buffer.concat([rest, chunk]);
    if (!encoding && rest.length < 2) continue;
    encoding ??= encodingOf(rest);
    const feed = LINE_FEEDS[encoding];
    let start = 0;
    for (let at = rest.indexOf(feed, searched); at >= 0; at = rest.indexOf(feed, at + 1)) {
      // In UTF-16, halves of two neighbouring characters can look like a line feed.
      if (at % feed.length !== 0) continue;
      yield [rest.subarray(start, at), encoding];
      start = at + feed.length;
    }
    rest = rest.subarray(start);
  }
  yield [rest, encoding ?? 'utf-8'];
}

/** Without a mark, the zero byte of the opening brace tells. */
function encodingOf([first, second]: Uint8Array): Encoding {
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return 'utf-8';
}
