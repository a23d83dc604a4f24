import { join } from 'node:path';
import { Readable } from 'node:stream';
import { loadClientSettings, loadMachine } from '@holdpoint/config';
import { stderr, stdout } from '../output/channel';
import { Controls } from './controls';
import { History } from './input/history';
import type { Input } from './input/input';
import { PipedInput } from './input/piped-input';
import { TerminalInput } from './input/terminal-input';
import type { ChatOptions } from './options';
import { TranscriptPrinter } from './view/transcript-printer';

export interface ChatIo {
  input: Input;
  transcript: TranscriptPrinter;
  controls: Controls;
}

/** A terminal shows everything. For a pipe and for `-p`, stdout holds only answers. */
export function openChatIo({ prompt }: ChatOptions): ChatIo {
  const controls = new Controls();
  controls.listenToProcess();
  if (prompt !== undefined) {
    const nobody = new PipedInput(Readable.from([]));
    return { controls, input: nobody, transcript: new TranscriptPrinter({ notes: stderr }) };
  }
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    const transcript = new TranscriptPrinter({ answer: stdout, notes: stderr });
    return { controls, input: new PipedInput(process.stdin), transcript };
  }
  const history = new History(join(loadClientSettings().dataDir, 'chat-history.json'));
  return {
    controls,
    input: new TerminalInput(controls, history, loadMachine().variables.TERM === 'dumb'),
    transcript: new TranscriptPrinter({ answer: stdout, reasoning: stdout, notes: stdout }),
  };
}
