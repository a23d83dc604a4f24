import { join } from 'node:path';
import type { LocalSettings } from '@holdpoint/config';
import type { App } from '../app-entry';
import { startPostgres } from '../servers/postgres';
import { startRedis } from '../servers/redis';
import type { LocalDatabase } from '../servers/server-process';
import { startApp } from './app-process';
import type { Lifetime } from './lifetime';
import { supervise } from './supervise';

/** The command that keeps the services running. */
interface Keeper {
  lifetime: Lifetime;
  report: (progress: string) => void;
  /** An open file that takes the apps' output in place of the screen. */
  log?: number;
}

export function provideDatabases(
  settings: LocalSettings,
  folder: string,
  { lifetime, report }: Keeper,
) {
  const given = (setting: string, url: string) => {
    report(`Using the server that ${setting} names`);
    return url;
  };
  const local = async (name: string, startServer: typeof startPostgres) => {
    const home = join(folder, name.toLowerCase());
    const start = (signal: AbortSignal, previous?: LocalDatabase) =>
      startServer(home, { machine: settings.machine, report, signal }, previous?.port);
    const server = supervise(name, start, { signal: lifetime.signal, report });
    await lifetime.hold([server]);
    return (await server).url;
  };
  const { databaseUrl, redisUrl } = settings;
  return Promise.all([
    databaseUrl ? given('DATABASE_URL', databaseUrl) : local('PostgreSQL', startPostgres),
    redisUrl ? given('REDIS_URL', redisUrl) : local('Redis', startRedis),
  ]);
}

export async function startApps(
  { workerPort }: LocalSettings,
  variables: NodeJS.ProcessEnv,
  forApi: NodeJS.ProcessEnv,
  workerCount: number,
  { lifetime, report, log }: Keeper,
) {
  const keep = (name: string, app: App, own: NodeJS.ProcessEnv = {}) =>
    supervise(name, (signal) => startApp(app, { ...variables, ...own }, signal, log), {
      signal: lifetime.signal,
      report,
    });
  const api = keep('The API', 'api', forApi);
  const workers = Array.from({ length: workerCount }, (_, index) =>
    keep(
      'A worker',
      'worker',
      workerPort ? { HOLDPOINT_WORKER_PORT: `${workerPort + index}` } : {},
    ),
  );
  const [, ...started] = await lifetime.hold([api, ...workers]);
  return { apiPid: (await api).pid, workerPids: started.map(({ pid }) => pid) };
}
