import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startPostgres } from '../../apps/cli/src/local/servers/postgres';
import { findRedis, startRedis } from '../../apps/cli/src/local/servers/redis';
// Jest's global setup loads this file, and knows no path aliases.
import { loadMachine } from '../../libs/config/src';

export const search = {
  machine: loadMachine(),
  report: (progress: string) => {
    if (!progress.startsWith('Starting')) process.stderr.write(`${progress}\n`);
  },
};

/** A server in a temporary folder, started as `holdpoint up` starts it. It keeps its port. */
async function startRestartable(startServer: typeof startPostgres) {
  const folder = mkdtempSync(join(tmpdir(), 'holdpoint-test-'));
  let server = await startServer(folder, search);
  let running = true;
  const stop = async () => {
    running = false;
    await server.stop();
  };
  return {
    url: server.url,
    folder,
    pid: () => server.pid,
    isRunning: () => running,
    stop,
    start: async () => {
      if (!running) server = await startServer(folder, search, server.port);
      running = true;
    },
    remove: async () => {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export function startTestPostgres() {
  return startRestartable(startPostgres);
}

export async function startTestRedis() {
  const redis = await startRestartable(startRedis);
  return {
    ...redis,
    /** Its data is back after `start`. */
    stop: async () => {
      if (redis.isRunning()) await saveSnapshot(new URL(redis.url));
      await redis.stop();
    },
    restartEmpty: async () => {
      await redis.stop();
      rmSync(join(redis.folder, 'dump.rdb'), { force: true });
      await redis.start();
    },
  };
}

/** Downloads Redis where that is needed, so that no test's time limit has to cover it. */
export async function provideRedis(): Promise<void> {
  await findRedis(search);
}

async function saveSnapshot({ port, hostname, password }: URL): Promise<void> {
  const socket = connect(Number(port), hostname).resume();
  socket.write(`AUTH ${password}\r\nSAVE\r\nQUIT\r\n`);
  await once(socket, 'close');
}
