import { mkdirSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { delimiter, join } from 'node:path';
import { loadLocalSettings, type LocalSettings } from '@holdpoint/config';
import type { App } from '../app-entry';
import { keepSecret } from '../private-file';
import { announceServer, findLocalServer } from '../server-file';
import { startPostgres } from '../servers/postgres';
import { startRedis } from '../servers/redis';
import type { LocalDatabase } from '../servers/server-process';
import { startApp } from './app-process';
import { lockFolder, temporaryFolder } from './data-folder';
import { Lifetime } from './lifetime';
import { checkAgents, checkPort } from './preflight';
import { supervise } from './supervise';
import { welcome } from './welcome';

export interface UpOptions {
  paths: string[];
  port?: number;
  backend?: string;
  workers: number;
  ephemeral: boolean;
  suggest: string;
}

const report = (progress: string) => console.error(progress);

export async function up(options: UpOptions): Promise<void> {
  const settings = loadLocalSettings(flagsAsVariables(options));
  const agents = checkAgents(settings.agentPaths);

  await Lifetime.run(async (lifetime) => {
    const folder = options.ephemeral ? temporaryFolder() : lockFolder(settings.dataDir);
    lifetime.defer(folder.release);
    const port = await checkPort(settings);

    const [databaseUrl, redisUrl] = await provideDatabases(settings, folder.path, lifetime);
    const variables = {
      ...settings.machine.variables,
      DATABASE_URL: databaseUrl,
      REDIS_URL: redisUrl,
      PORT: String(port),
      HOLDPOINT_SECRET_KEY: settings.secretKey ?? keepSecret(join(folder.path, 'secret-key')),
    };

    // Loaded late, because it brings in Nest and would slow down every refusal above.
    const { keepOwnerToken } = await import('./local-owner.js');
    const token = await keepOwnerToken(databaseUrl, join(folder.path, 'owner-token'));
    report('Starting the API and workers');
    const pids = await startApps(settings, variables, options.workers, lifetime);

    // An ephemeral server must not hide one that other commands can find now.
    const isTaken = options.ephemeral && findLocalServer(settings.dataDir) !== undefined;
    const path = isTaken ? folder.path : settings.dataDir;
    const url = urlOf(settings.host, port);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    lifetime.defer(announceServer(path, { url, token, databaseUrl }));

    const isDefault = !isTaken && settings.variable('HOLDPOINT_DATA_DIR') === undefined;
    const isDemo = settings.backend === 'demo';
    const suggestion = options.suggest;
    console.log(welcome({ url, agents, isDemo, ...pids, folder: { path, isDefault }, suggestion }));
  });
}

function flagsAsVariables({ paths, port, backend }: UpOptions): Record<string, string> {
  return {
    ...(paths.length > 0 && { HOLDPOINT_AGENTS: paths.join(delimiter) }),
    ...(port !== undefined && { PORT: String(port) }),
    ...(backend !== undefined && { HOLDPOINT_BACKEND: backend }),
  };
}

function provideDatabases(settings: LocalSettings, folder: string, lifetime: Lifetime) {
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

async function startApps(
  { workerPort }: LocalSettings,
  variables: NodeJS.ProcessEnv,
  workerCount: number,
  lifetime: Lifetime,
) {
  const keep = (name: string, app: App, own: NodeJS.ProcessEnv = {}) =>
    supervise(name, (signal) => startApp(app, { ...variables, ...own }, signal), {
      signal: lifetime.signal,
      report,
    });
  const api = keep('The API', 'api');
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

function urlOf(host: string, port: number): string {
  if (host === '0.0.0.0' || host === '::') return `http://127.0.0.1:${port}`;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
