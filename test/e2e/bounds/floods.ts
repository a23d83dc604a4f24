import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';

export const KiB = 1024;
export const MiB = 1024 * KiB;

/** A process that takes in more than a limit allows runs out of heap, and fails its test. */
export const HEAP_MB = 256;
export const CAPPED_HEAP = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` };

/** A JSON or YAML list of this item, as text of about this size. */
export const listOf = (item: string, bytes: number) =>
  `[${`${item},`.repeat(Math.floor(bytes / (item.length + 1)) - 1)}${item}]`;

export const times = <T>(count: number, item: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => item(index));

export const event = (data: string) => `data: ${data}\n\n`;

/** Sends the start, and then the piece for as long as the client reads. */
export function sendEndlessly(response: ServerResponse, start: string, piece: string): void {
  const block = Buffer.from(piece.repeat(Math.ceil((64 * KiB) / piece.length)));
  const source = new Readable({ read: () => source.push(block) });
  response.write(start);
  source.pipe(response).once('close', () => source.destroy());
}

/** 1 MiB that unpacks to 1 GiB of spaces. */
export function gzipBomb(): Buffer {
  const member = gzipSync(Buffer.alloc(MiB, ' '));
  return Buffer.concat(times(1024, () => member));
}
