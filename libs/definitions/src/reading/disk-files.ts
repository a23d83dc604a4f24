import { closeSync, fstatSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { UnreadableFile } from '../problems';
import type { FileSource } from './file-source';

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

  list: (folder) => orUnreadable(() => readdirSync(folder)),

  read: (file, maxBytes) =>
    orUnreadable(() => {
      const descriptor = openSync(file, 'r');
      try {
        const bytes = Buffer.alloc(Math.min(fstatSync(descriptor).size, maxBytes));
        return bytes.subarray(0, readSync(descriptor, bytes));
      } finally {
        closeSync(descriptor);
      }
    }),
};

function orUnreadable<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new UnreadableFile(`cannot be read (${String((error as NodeJS.ErrnoException).code)})`);
  }
}
