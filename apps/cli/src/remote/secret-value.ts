import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { stderr } from '../output/channel';

/** From a prompt or a pipe, which keeps the value out of the shell's history and the process list. */
export async function readSecretValue(name: string): Promise<string> {
  if (process.stdin.isTTY) return askUnseen(name);
  return (await text(process.stdin)).replace(/\r?\n$/, '');
}

async function askUnseen(name: string): Promise<string> {
  // In terminal mode readline does the echoing, and here it has nowhere to write.
  const lines = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  stderr.print([[`Type or paste the value of ${name}, then press Enter. It is not shown.`]]);
  try {
    for await (const line of lines) return line;
  } finally {
    lines.close();
  }
  throw new Error('No value was given, so nothing was set.');
}
