import { delimiter } from 'node:path';
import { Environment } from './environment';
import { readCacheDir, readDataDir } from './folders';
import { type GivenSettings, readGivenSettings } from './settings';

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

export function loadMachine(environment = new Environment(process.env)): Machine {
  return {
    variables: environment.variables,
    searchPath: environment.list('PATH', delimiter),
    cacheDir: readCacheDir(environment),
  };
}

/** The settings of `holdpoint up`. `flags` are variables that its command line overrides. */
export function loadLocalSettings(flags: Record<string, string>): LocalSettings {
  const environment = Environment.load().with(flags);
  return {
    ...readGivenSettings(environment),
    dataDir: readDataDir(environment),
    machine: loadMachine(environment),
  };
}
