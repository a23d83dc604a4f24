import { mkdirSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { delimiter, join } from 'node:path';
import { loadLocalSettings, type LocalSettings, requireLoopback } from '@holdpoint/config';
import type { AgentDefinition } from '@holdpoint/core';
import { diskFiles, loadAgents } from '@holdpoint/definitions';
import { keepSecret } from '../private-file';
import { writeServerFile, findLocalServer } from '../server-file';
import { freePort, isPortFree } from '../servers/free-port';
import { Watch } from '../watch/watch';
import { Apps } from './apps';
import { lockFolder, createTemporaryFolder } from './data-folder';
import { ShutdownStack } from './shutdown-stack';
import { provideDatabases } from './services';
import { formatWelcome } from './welcome';

export interface UpOptions {
  paths: string[];
  port?: number;
  backend?: string;
  workers: number;
  watch: boolean;
  ephemeral: boolean;
  /** False with `--no-auth`. */
  auth?: boolean;
}

const report = (progress: string) => console.error(progress);

export async function up(options: UpOptions): Promise<void> {
  const settings = loadLocalSettings(toEnvVariables(options));
  if (options.auth === false) requireLoopback(settings.host, '--no-auth');
  const agents = checkAgents(settings.agentPaths);
  if (settings.databaseUrl) {
    // The apps get this URL as HOLDPOINT_DATABASE_URL, which turns their own check off.
    const { checkDatabase } = await import('../with-database.js');
    await checkDatabase(settings.databaseUrl, settings);
  }
  const watch = options.watch
    ? await Watch.open(settings.agentPaths, settings.machine.variables)
    : undefined;

  await ShutdownStack.run(async (lifetime) => {
    const folder = options.ephemeral ? createTemporaryFolder() : lockFolder(settings.dataDir);
    lifetime.defer(folder.release);
    const port = await checkPort(settings);
    const url = toUrl(settings.host, port);
    // A cookie is for one host name, so every link must spell the address in the same way.
    const publicUrl = settings.variable('HOLDPOINT_PUBLIC_URL') ? settings.publicUrl : url;

    const keeper = { lifetime, report };
    const [databaseUrl, redisUrl] = await provideDatabases(settings, folder.path, keeper);
    const variables = {
      ...settings.machine.variables,
      HOLDPOINT_DATABASE_URL: databaseUrl,
      HOLDPOINT_REDIS_URL: redisUrl,
      HOLDPOINT_PORT: String(port),
      HOLDPOINT_PUBLIC_URL: publicUrl,
      HOLDPOINT_SECRET_KEY: settings.secretKey ?? keepSecret(join(folder.path, 'secret-key')),
    };

    // Loaded late, because it brings in Nest and would slow down every refusal above.
    const { keepOwnerToken, createOwnerSignInLink } = await import('./local-owner.js');
    const token = await keepOwnerToken(databaseUrl, join(folder.path, 'owner-token'));
    report('Starting the API and workers');
    const forApi = options.auth === false ? { HOLDPOINT_NO_AUTH_TOKEN: token } : {};
    const plan = { variables, forApi, workers: options.workers, isEager: options.watch };
    const apps = new Apps(settings, plan, keeper);
    const pids = await apps.start();

    // An ephemeral server must not hide one that other commands can find now.
    const isTaken = options.ephemeral && findLocalServer(settings.dataDir) !== undefined;
    const path = isTaken ? folder.path : settings.dataDir;
    mkdirSync(path, { recursive: true, mode: 0o700 });
    const serves = { agentPaths: settings.agentPaths, backend: settings.backend };
    lifetime.defer(writeServerFile(path, { url, token, databaseUrl, redisUrl, serves }));

    const isDefault = !isTaken && settings.variable('HOLDPOINT_DATA_DIR') === undefined;
    const isDemo = settings.backend === 'demo';
    const facts = { url, agents, isDemo, ...pids, folder: { path, isDefault } };
    const signInLink =
      options.auth === false ? undefined : await createOwnerSignInLink(databaseUrl, publicUrl);
    console.log(formatWelcome({ ...facts, signInLink }));
    if (watch) report('Watching the agents and the code that they import');
    await watch?.follow(apps, keeper);
  });
}

function toEnvVariables({ paths, port, backend }: UpOptions): Record<string, string> {
  return {
    ...(paths.length > 0 && { HOLDPOINT_AGENTS: paths.join(delimiter) }),
    ...(port !== undefined && { HOLDPOINT_PORT: String(port) }),
    ...(backend !== undefined && { HOLDPOINT_BACKEND: backend }),
  };
}

function toUrl(host: string, port: number): string {
  if (host === '0.0.0.0' || host === '::') return `http://127.0.0.1:${port}`;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** A mistake in the agents' files shows here once, before anything starts. */
function checkAgents(paths: string[]): AgentDefinition[] {
  const { agents, errors } = loadAgents(paths, diskFiles);
  if (errors.length === 0) return agents.map(({ definition }) => definition);
  throw new Error(
    errors.map(({ file, line, message }) => `${file}:${line}: ${message}`).join('\n'),
  );
}

/** Port 0 is settled here, so that a restarted API keeps its address. */
async function checkPort({ host, port }: LocalSettings): Promise<number> {
  if (port === 0) return freePort();
  if (await isPortFree(host, port)) return port;
  throw new Error(
    `Port ${port} is in use. Stop what listens there, or choose another with --port.`,
  );
}
