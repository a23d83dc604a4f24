import { formatBytes, LIMITS } from '@holdpoint/core';
import { UnreadableFile } from '../problems';
import type { FileSource } from './file-source';

const LINE_END = /\r\r?\n|\r/g;

/** The same text whichever way an editor saved it: UTF-8 or UTF-16, with any line ends. */
export function readText(files: FileSource, file: string): string {
  if (files.kind(file) !== 'file') throw new UnreadableFile('is not a file that can be read');
  const bytes = files.read(file, LIMITS.agentFileBytes + 1);
  if (bytes.length > LIMITS.agentFileBytes) {
    throw new UnreadableFile(`is larger than the limit of ${formatBytes(LIMITS.agentFileBytes)}`);
  }
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes).replace(LINE_END, '\n');
  // A legacy code page cannot be told from its neighbours, and a guess would change the prompt.
  const undecoded = text.search(/[\0\uFFFD]/);
  if (undecoded >= 0) {
    const line = text.slice(0, undecoded).split('\n').length;
    throw new UnreadableFile('has a character that is not UTF-8. Save the file as UTF-8', line);
  }
  return text;
}

function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}
