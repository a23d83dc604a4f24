import { decode } from 'whatwg-encoding';

/** UTF-8, or UTF-16 where a byte order mark says so, with every line ending in "\n". */
export function decodeText(bytes: Buffer): string {
  return decode(bytes, 'UTF-8').replace(/\r\r?\n|\r/g, '\n');
}
