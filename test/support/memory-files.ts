import type { FileSource } from '@holdpoint/definitions';

/** Files by absolute path. A folder is there if a file is in it. */
export function memoryFiles(files: Record<string, string | Buffer>): FileSource {
  const below = (folder: string) =>
    Object.keys(files)
      .filter((path) => path.startsWith(`${folder}/`))
      .map((path) => path.slice(folder.length + 1).replace(/\/.*/, ''));
  return {
    kind: (path) => (path in files ? 'file' : below(path).length > 0 ? 'folder' : undefined),
    list: (folder) => [...new Set(below(folder))],
    read: (file, maxBytes) => Buffer.from(files[file] ?? '').subarray(0, maxBytes),
  };
}
