import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { App } from '../app-entry';
import type { Service } from './supervise';

const SERVING = /^Holdpoint \w+ ready\b/;

/** Resolves once the app serves. It stops by itself if this process dies and closes the channel. */
export async function startApp(
  { app, entry }: { app: App; entry: string },
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
  log?: number,
): Promise<Service> {
  signal.throwIfAborted();
  const child = spawn(process.execPath, [entry], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', log ?? 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGTERM');
    await exited;
  };

  const serving = new Promise<true>((resolve) => {
    createInterface(child.stdout as Readable).on('line', (line) => {
      if (SERVING.test(line)) resolve(true);
      else if (log === undefined) console.log(line);
      else writeSync(log, `${line}\n`);
    });
  });
  const giveUp = () => child.kill('SIGTERM');
  signal.addEventListener('abort', giveUp);
  const serves = await Promise.race([serving, exited.then(() => false)]);
  signal.removeEventListener('abort', giveUp);

  if (serves) return { pid: Number(child.pid), exited, stop };
  signal.throwIfAborted();
  throw new Error(`The ${app === 'api' ? 'API' : app} could not start.`);
}
