import { decodeText } from '@holdpoint/config';
import { formatBytes, LIMITS } from '@holdpoint/core';
import { UnreadableFile } from '../problems';
import type { FileSource } from './file-source';

export function readText(files: FileSource, file: string): string {
  if (files.kind(file) !== 'file') throw new UnreadableFile('is not a file that can be read');
  const bytes = files.read(file, LIMITS.agentFileBytes + 1);
  if (bytes.length > LIMITS.agentFileBytes) {
    throw new UnreadableFile(`is larger than the limit of ${formatBytes(LIMITS.agentFileBytes)}`);
  }
  const text = decodeText(bytes);
  // A legacy code page cannot be told from its neighbours, and a guess would change the prompt.
  const undecoded = text.search(/[\0\uFFFD]/);
  if (undecoded >= 0) {
    const line = text.slice(0, undecoded).split('\n').length;
    throw new UnreadableFile('has a character that is not UTF-8. Save the file as UTF-8', line);
  }
  return text;
}
