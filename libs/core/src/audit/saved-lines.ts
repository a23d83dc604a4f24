export interface SavedLine {
  /** Its place in the file, as an editor counts. */
  place: number;
  text: string;
}

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** The lines of a file in UTF-8 or UTF-16, without blank ones, a byte order mark or a CR at the end. */
export async function* savedLines(chunks: Chunks): AsyncGenerator<SavedLine, undefined> {
  let [place, begun] = [0, ''];
  for await (const piece of decoded(chunks)) {
    const [first = '', ...others] = piece.split('\n');
    begun += first;
    for (const next of others) {
      const text = begun.endsWith('\r') ? begun.slice(0, -1) : begun;
      place++;
      if (text !== '') yield { place, text };
      begun = next;
    }
  }
}

async function* decoded(chunks: Chunks): AsyncGenerator<string> {
  let start = Buffer.alloc(0);
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of chunks) {
    if (decoder) {
      yield decoder.decode(chunk, { stream: true });
      continue;
    }
    start = Buffer.concat([start, chunk]);
    if (start.length < 2) continue;
    decoder = new TextDecoder(encodingOf(start));
    yield decoder.decode(start, { stream: true });
  }
  yield `${decoder?.decode() ?? start.toString()}\n`;
}

/** Without a mark, the zero byte of the opening brace tells. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return 'utf-8';
}
