import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { FileFingerprints } from './file-fingerprints';

const TIMEOUT_MS = 60_000;

export interface DryRun {
  problems: string[];
  /** A digest of the definitions and backends. The API restarts only when it changes. */
  digest: string;
  /** What the definitions were read from. */
  files: FileFingerprints;
  code: FileFingerprints;
}

/** In a process of its own, since Node never forgets a module, and one may hang or exit. */
export async function runTrial(
  paths: string[],
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<DryRun> {
  const child = spawn(process.execPath, [join(__dirname, 'dry-run-main.js'), ...paths], {
    env,
    signal,
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  let trial: DryRun | undefined;
  child.once('message', (message) => (trial = message as DryRun));
  await once(child, 'close');
  const problem = child.killed
    ? `The agents' code did not load within ${TIMEOUT_MS / 1000} s.`
    : "The agents' code ended the process that loaded it.";
  return trial ?? { problems: [problem], digest: '', files: {}, code: {} };
}
