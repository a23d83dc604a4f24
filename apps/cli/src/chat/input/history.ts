import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { readRecord, writePrivate } from '../../local/private-file';

const KEPT = 200;
/** Readline edits one line, so a recalled message shows its line breaks as this. */
const BREAK = '↵';

/** The messages that were typed in any chat, newest first. */
export class History {
  constructor(private readonly file: string) {}

  listLines(): string[] {
    const kept: unknown = readRecord(this.file);
    return Array.isArray(kept) ? kept.filter((line) => typeof line === 'string') : [];
  }

  add(message: string): void {
    const line = message.replaceAll('\n', BREAK);
    const lines = [line, ...this.listLines().filter((other) => other !== line)];
    try {
      mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      writePrivate(this.file, JSON.stringify(lines.slice(0, KEPT)));
    } catch {
      // A read-only home is no reason to lose the message.
    }
  }
}

export const restoreLineBreaks = (line: string) => line.replaceAll(BREAK, '\n');
