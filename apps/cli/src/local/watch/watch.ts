import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { toPrintable } from '../../output/printable';
import type { Apps } from '../up/apps';
import type { ServiceHost } from '../up/services';
import { areCurrent, readStamps, type FileFingerprints } from './file-fingerprints';

/** Polling sees an editor's rename and a mounted folder, which file events miss. */
const POLL_MS = 200;

const TIMEOUT_MS = 60_000;

export interface DryRun {
  problems: string[];
  /** A digest of the definitions and backends. The API restarts only when it changes. */
  digest: string;
  /** What the definitions were read from. */
  files: FileFingerprints;
  code: FileFingerprints;
}

/** Brings edits to the running apps, once a trial has shown that the files load. */
export class Watch {
  private watched: FileFingerprints;
  private isBroken = false;

  private constructor(
    private readonly tryFiles: (signal: AbortSignal) => Promise<DryRun>,
    /** Undefined after a replacement that broke off. */
    private served: DryRun | undefined,
  ) {
    this.watched = { ...served?.files, ...served?.code };
  }

  /** Throws unless the files load, since there is no good version to keep yet. */
  static async open(paths: string[], env: NodeJS.ProcessEnv): Promise<Watch> {
    if (paths.length === 0) {
      throw new Error('--watch has nothing to watch. Name agent files or folders after `up`.');
    }
    const first = await runTrial(paths, env);
    if (first.problems.length > 0) throw new Error(first.problems.join('\n'));
    return new Watch((signal) => runTrial(paths, env, signal), first);
  }

  /** Resolves when the lifetime ends. */
  async follow(apps: Apps, { lifetime: { signal }, report }: ServiceHost): Promise<void> {
    for (;;) {
      try {
        await sleep(POLL_MS, undefined, { signal });
        const news = areCurrent(this.watched) ? undefined : await this.takeEdit(apps, signal);
        if (news) report(news);
      } catch (error) {
        if (signal.aborted) return;
        report(`${(error as Error).message} The next edit tries again.`);
      }
    }
  }

  private async takeEdit(apps: Apps, signal: AbortSignal): Promise<string | undefined> {
    this.watched = readStamps(Object.keys(this.watched));
    const trial = await this.tryFiles(signal);
    const read = { ...trial.files, ...trial.code };
    if (trial.problems.length > 0) {
      // A failed load stops short of some files, and may wait for one that is not there yet.
      this.watched = {
        ...this.watched,
        ...readStamps(Object.keys(trial.code).map(dirname)),
        ...read,
      };
      this.isBroken = true;
      const reasons = trial.problems.map((problem) => `  ${toPrintable(problem)}`);
      return ['The edit does not load, so the last good version stays:', ...reasons].join('\n');
    }
    this.watched = read;
    return areCurrent(read) ? this.serve(trial, apps) : undefined;
  }

  private async serve(trial: DryRun, apps: Apps): Promise<string | undefined> {
    const { served, isBroken } = this;
    this.isBroken = false;
    const sameDefinitions = served?.digest === trial.digest;
    if (sameDefinitions && isDeepStrictEqual(served.code, trial.code)) {
      return isBroken ? 'The agents load again, and are unchanged.' : undefined;
    }
    this.served = undefined;
    await apps.replaceWorkers();
    if (!sameDefinitions) await apps.replaceApi();
    this.served = trial;
    return 'Reloaded the agents.';
  }
}

/** In a process of its own, since Node never forgets a module, and one may hang or exit. */
async function runTrial(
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
