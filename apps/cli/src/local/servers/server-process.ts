import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { readRecord, writePrivate } from '../private-file';
import { identify, isRunning, type ProcessIdentity } from '../process-identity';

/** To PostgreSQL this means "fast shutdown", and to Redis the same as SIGTERM. */
const STOP_SIGNAL = 'SIGINT';
const ACCEPTING = /ready to accept connections/i;
const LEFTOVER_STOP_MS = 30_000;

export interface LocalDatabase {
  url: string;
  port: number;
  pid: number;
  /** Resolves when the server has ended, for whatever reason. */
  exited: Promise<unknown>;
  stop: () => Promise<void>;
}

/** Starts PostgreSQL or Redis. `launch` must detach it, so that Ctrl-C stops its clients first. */
export async function startServerProcess(
  title: string,
  pidFile: string,
  launch: () => ChildProcess,
  accepting = ACCEPTING,
): Promise<Omit<LocalDatabase, 'url' | 'port'>> {
  await stopLeftover(title, pidFile);
  const server = launch();
  await once(server, 'spawn');
  const pid = Number(server.pid);
  writePrivate(pidFile, JSON.stringify(identify(pid)));

  const lifeline = tieToThisProcess(pid);
  const exited = once(server, 'exit').then(async () => {
    rmSync(pidFile, { force: true });
    if (lifeline.kill('SIGKILL')) await once(lifeline, 'exit');
  });
  await waitUntilAccepting(title, server, accepting);

  const stop = async () => {
    server.kill(STOP_SIGNAL);
    await exited;
  };
  return { pid, exited, stop };
}

/** The shell's input closes when this process dies, even of kill -9. It then stops the server. */
function tieToThisProcess(pid: number): ChildProcess {
  return spawn('/bin/sh', ['-c', `read -r _; kill -s INT ${pid}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
}

function waitUntilAccepting(title: string, server: ChildProcess, accepting: RegExp): Promise<void> {
  return new Promise((resolve, reject) => {
    let output = '';
    const read = (chunk: Buffer) => {
      output = output.slice(-1000) + chunk.toString();
      if (accepting.test(output)) resolve();
    };
    server.stdout?.on('data', read);
    server.stderr?.on('data', read);
    server.once('close', () => reject(new Error(`${title} did not start:\n${output.trim()}`)));
  });
}

async function stopLeftover(title: string, pidFile: string): Promise<void> {
  const leftover = readRecord(pidFile) as ProcessIdentity | undefined;
  if (!leftover || !isRunning(leftover)) return;
  process.kill(leftover.pid, STOP_SIGNAL);
  const deadline = Date.now() + LEFTOVER_STOP_MS;
  while (isRunning(leftover)) {
    if (Date.now() > deadline) {
      throw new Error(`An earlier ${title} (pid ${leftover.pid}) does not stop. End it first.`);
    }
    await sleep(50);
  }
}
