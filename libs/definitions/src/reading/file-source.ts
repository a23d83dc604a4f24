/** Where agent files come from. What is there but cannot be read throws `UnreadableFile`. */
export interface FileSource {
  kind(path: string): 'file' | 'folder' | undefined;
  /** The names in a folder. */
  list(folder: string): string[];
  /** The start of a file, so that a huge one costs nothing to refuse. */
  read(file: string, maxBytes: number): Buffer;
}
