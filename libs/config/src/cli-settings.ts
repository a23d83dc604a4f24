import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { Environment } from './environment';
import { type GivenSettings, readDatabase, readGivenSettings } from './settings';

export interface ClientSettings {
  url: string | undefined;
  token: string | undefined;
  dataDir: string;
}

/** What it takes to find, fetch and start programs on this machine. */
export interface Machine {
  /** The variables that child processes inherit. */
  variables: NodeJS.ProcessEnv;
  searchPath: string[];
  /** Where downloaded programs are kept. */
  cacheDir: string;
}

export interface LocalSettings extends GivenSettings {
  dataDir: string;
  machine: Machine;
}

export function loadClientSettings(environment = Environment.load()): ClientSettings {
  return {
    url: environment.readUrl('HOLDPOINT_URL', ['http', 'https']),
    token: environment.readText('HOLDPOINT_TOKEN'),
    dataDir: readDataDir(environment),
  };
}

export function loadDatabaseSettings() {
  return readDatabase(Environment.load());
}

export function loadMachine(environment = new Environment(process.env)): Machine {
  return {
    variables: environment.variables,
    searchPath: environment.list('PATH', delimiter),
    cacheDir: readCacheDir(environment),
  };
}

/** The settings of `holdpoint up`. `flags` are variables that its command line overrides. */
export function loadLocalSettings(flags: Record<string, string>): LocalSettings {
  const environment = Environment.load().withOverrides(flags);
  return {
    ...readGivenSettings(environment),
    dataDir: readDataDir(environment),
    machine: loadMachine(environment),
  };
}

const isMac = process.platform === 'darwin';

function readDataDir(environment: Environment): string {
  const chosen = environment.readPath('HOLDPOINT_DATA_DIR');
  if (chosen) return chosen;
  const usual = join(homedir(), isMac ? 'Library/Application Support' : '.local/share');
  return resolve(environment.readPath('XDG_DATA_HOME') ?? usual, 'holdpoint');
}

function readCacheDir(environment: Environment): string {
  const chosen = environment.readPath('HOLDPOINT_CACHE_DIR');
  if (chosen) return chosen;
  // Root runs PostgreSQL as another user, who cannot reach programs in root's home.
  if (process.getuid?.() === 0) return '/var/cache/holdpoint';
  const usual = join(homedir(), isMac ? 'Library/Caches' : '.cache');
  return resolve(environment.readPath('XDG_CACHE_HOME') ?? usual, 'holdpoint');
}
