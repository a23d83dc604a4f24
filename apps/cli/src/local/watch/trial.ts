import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Stamps } from './stamps';

const TIMEOUT_MS = 60_000;

export interface Trial {
  problems: string[];
  /** A digest of the definitions and backends. The API restarts only when it changes. */
  digest: string;
  /** What the definitions were read from. */
  files: Stamps;
  code: Stamps;
}

/** In a process of its own, since Node never forgets a module, and one may hang or exit. */
export async function runTrial(
  paths: string[],
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<Trial> {
  const child = spawn(process.execPath, [join(__dirname, 'trial-main.js'), ...paths], {
    env,
    signal,
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  let trial: Trial | undefined;
  child.once('message', (message) => (trial = message as Trial));
  await once(child, 'close');
  const problem = child.killed
    ? `The agents' code did not load within ${TIMEOUT_MS / 1000} s.`
    : "The agents' code ended the process that loaded it.";
  return trial ?? { problems: [problem], digest: '', files: {}, code: {} };
}
