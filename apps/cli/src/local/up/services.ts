import { join } from 'node:path';
import type { LocalSettings } from '@holdpoint/config';
import { startPostgres } from '../servers/postgres';
import { startRedis } from '../servers/redis';
import type { LocalDatabase } from '../servers/server-process';
import type { ShutdownStack } from './shutdown-stack';
import { supervise } from './supervise';

/** The command that keeps the services running. */
export interface ServiceHost {
  lifetime: ShutdownStack;
  report: (progress: string) => void;
  /** An open file that takes the apps' output in place of the screen. */
  log?: number;
}

export function provideDatabases(
  settings: LocalSettings,
  folder: string,
  { lifetime, report }: ServiceHost,
) {
  const given = (setting: string, url: string) => {
    const prefixed = `HOLDPOINT_${setting}`;
    report(`Using the server that ${settings.variable(prefixed) ? prefixed : setting} names`);
    return url;
  };
  const local = async (name: string, startServer: typeof startPostgres) => {
    const home = join(folder, name.toLowerCase());
    const start = (signal: AbortSignal, previous?: LocalDatabase) =>
      startServer(home, { machine: settings.machine, report, signal }, previous?.port);
    const server = supervise(name, start, { signal: lifetime.signal, report });
    lifetime.defer(() => Promise.allSettled([server.then(({ stop }) => stop())]));
    return (await server).url;
  };
  const { databaseUrl, redisUrl } = settings;
  return Promise.all([
    databaseUrl ? given('DATABASE_URL', databaseUrl) : local('PostgreSQL', startPostgres),
    redisUrl ? given('REDIS_URL', redisUrl) : local('Redis', startRedis),
  ]);
}
