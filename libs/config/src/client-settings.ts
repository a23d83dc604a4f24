import { Environment } from './environment';
import { readDataDir } from './folders';
import { readDatabase } from './settings';

export interface ClientSettings {
  url: string | undefined;
  token: string | undefined;
  dataDir: string;
}

export function loadClientSettings(environment = Environment.load()): ClientSettings {
  return {
    url: environment.url('HOLDPOINT_URL', ['http', 'https']),
    token: environment.text('HOLDPOINT_TOKEN'),
    dataDir: readDataDir(environment),
  };
}

export function loadDatabaseSettings() {
  return readDatabase(Environment.load());
}
