import { openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { LocalSettings } from '@holdpoint/config';
import { keepSecret } from '../../local/private-file';
import { writeServerFile, type LocalServer } from '../../local/server-file';
import { freePort } from '../../local/servers/free-port';
import type { ShutdownStack } from '../../local/up/shutdown-stack';
import { Apps } from '../../local/up/apps';
import { provideDatabases } from '../../local/up/services';

/** Whatever the environment says, a chat shares no database, queue or port with another server. */
export const OWN_SERVER = {
  HOLDPOINT_DATABASE_URL: '',
  HOLDPOINT_HEARTBEAT_DATABASE_URL: '',
  HOLDPOINT_REDIS_URL: '',
  HOLDPOINT_HOST: '127.0.0.1',
  HOLDPOINT_PORT: '',
  HOLDPOINT_WORKER_PORT: '',
  HOLDPOINT_SECRET_KEY: '',
  HOLDPOINT_NO_AUTH_TOKEN: '',
};

/** Starts PostgreSQL, Redis, the API and one worker on a folder that is locked already. */
export async function startChatServer(
  settings: LocalSettings,
  folder: string,
  lifetime: ShutdownStack,
  announce: (progress: string) => void,
): Promise<LocalServer> {
  const logFile = join(folder, 'server.log');
  const log = openSync(logFile, 'w', 0o600);
  const report = (progress: string) => {
    writeSync(log, `${progress}\n`);
    if (!progress.startsWith('Starting')) announce(progress);
  };
  const keeper = { lifetime, report, log };

  const [databaseUrl, redisUrl] = await provideDatabases(settings, folder, keeper);
  const port = await freePort();
  const variables = {
    ...settings.machine.variables,
    HOLDPOINT_DATABASE_URL: databaseUrl,
    HOLDPOINT_REDIS_URL: redisUrl,
    HOLDPOINT_PORT: String(port),
    HOLDPOINT_SECRET_KEY: keepSecret(join(folder, 'secret-key')),
  };
  lifetime.signal.throwIfAborted();
  const [token] = await Promise.all([
    import('../../local/up/local-owner.js').then(({ keepOwnerToken }) =>
      keepOwnerToken(databaseUrl, join(folder, 'owner-token')),
    ),
    new Apps(settings, { variables, workers: 1 }, keeper).start().catch((cause: unknown) => {
      throw new Error(`${(cause as Error).message} See ${logFile}`, { cause });
    }),
  ]);
  lifetime.signal.throwIfAborted();

  const server = { url: `http://127.0.0.1:${port}`, token, databaseUrl, redisUrl };
  lifetime.defer(writeServerFile(folder, server));
  return server;
}
