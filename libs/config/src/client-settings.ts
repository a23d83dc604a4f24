import { Environment } from './environment';
import { readDataDir } from './folders';
import { readDatabaseUrl } from './settings';

export interface ClientSettings {
  url: string | undefined;
  token: string | undefined;
  dataDir: string;
  /** Whether stdout may be coloured. */
  color: boolean;
}

export function loadClientSettings(environment = Environment.load()): ClientSettings {
  return {
    url: environment.url('HOLDPOINT_URL', ['http', 'https']),
    token: environment.text('HOLDPOINT_TOKEN')?.trim(),
    dataDir: readDataDir(environment),
    color: wantsColor(environment),
  };
}

export function loadDatabaseUrl(): string | undefined {
  return readDatabaseUrl(Environment.load());
}

function wantsColor(environment: Environment): boolean {
  if (environment.text('NO_COLOR') || environment.text('TERM') === 'dumb') return false;
  return (process.stdout as { isTTY?: boolean }).isTTY ?? false;
}
