import { closeSync, fstatSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { decodeText } from '@holdpoint/config';
import { formatBytes, LIMITS } from '@holdpoint/core';
import { UnreadableFileError } from '../problems';

/** Where agent files come from. What is there but cannot be read throws `UnreadableFileError`. */
export interface FileSource {
  kind(path: string): 'file' | 'folder' | undefined;
  /** The names in a folder. */
  list(folder: string): string[];
  /** The start of a file, so that a huge one costs nothing to refuse. */
  read(file: string, maxBytes: number): Buffer;
}

export const diskFiles: FileSource = {
  kind(path) {
    try {
      const stats = statSync(path);
      if (stats.isDirectory()) return 'folder';
      return stats.isFile() ? 'file' : undefined;
    } catch {
      return undefined;
    }
  },

  list: (folder) => readOrThrowUnreadable(() => readdirSync(folder)),

  read: (file, maxBytes) =>
    readOrThrowUnreadable(() => {
      const descriptor = openSync(file, 'r');
      try {
        const bytes = Buffer.alloc(Math.min(fstatSync(descriptor).size, maxBytes));
        return bytes.subarray(0, readSync(descriptor, bytes));
      } finally {
        closeSync(descriptor);
      }
    }),
};

function readOrThrowUnreadable<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new UnreadableFileError(
      `cannot be read (${String((error as NodeJS.ErrnoException).code)})`,
    );
  }
}

export function readText(files: FileSource, file: string): string {
  if (files.kind(file) !== 'file') throw new UnreadableFileError('is not a file that can be read');
  const bytes = files.read(file, LIMITS.agentFileBytes + 1);
  if (bytes.length > LIMITS.agentFileBytes) {
    throw new UnreadableFileError(
      `is larger than the limit of ${formatBytes(LIMITS.agentFileBytes)}`,
    );
  }
  const text = decodeText(bytes);
  // A legacy code page cannot be told from its neighbours, and a guess would change the prompt.
  const undecoded = text.search(/[\0\uFFFD]/);
  if (undecoded >= 0) {
    const line = text.slice(0, undecoded).split('\n').length;
    throw new UnreadableFileError(
      'has a character that is not UTF-8. Save the file as UTF-8',
      line,
    );
  }
  return text;
}
