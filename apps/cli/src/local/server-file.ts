import { rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  loadClientSettings,
  loadDatabaseSettings,
  loadLocalSettings,
  type LocalSettings,
} from '@holdpoint/config';
import { readRecord, writePrivate } from './private-file';
import { identify, isRunning, type ProcessIdentity } from './process-identity';

export interface LocalServer {
  url: string;
  token: string;
  databaseUrl: string;
  redisUrl: string;
  /** Flags can make these differ from the settings that another command reads. */
  serves?: Pick<LocalSettings, 'agentPaths' | 'backend'>;
}

type ServerRecord = LocalServer & ProcessIdentity;

export function getServerFilePath(dataDir: string): string {
  return join(dataDir, 'server.json');
}

/** The `holdpoint up` that now runs on this data folder. */
export function findLocalServer(dataDir: string): LocalServer | undefined {
  const record = readRecord(getServerFilePath(dataDir)) as ServerRecord | undefined;
  if (!record || !isRunning(record)) return undefined;
  const { url, token, databaseUrl, redisUrl, serves } = record;
  return { url, token, databaseUrl, redisUrl, serves };
}

/** `DATABASE_URL`, or else the database of the running `holdpoint up`. Never another product's. */
export async function findDatabaseUrl(): Promise<string> {
  const settings = loadDatabaseSettings();
  const url = settings.databaseUrl ?? findLocalServer(loadClientSettings().dataDir)?.databaseUrl;
  if (!url) {
    throw new Error('DATABASE_URL is not set, and no `holdpoint up` is running. One is needed.');
  }
  const { checkDatabase } = await import('./with-database.js');
  await checkDatabase(url, settings);
  return url;
}

/** `HOLDPOINT_PUBLIC_URL`, or else the address of the running `holdpoint up`. */
export function findPublicUrl(): string {
  const { publicUrl, dataDir, variable } = loadLocalSettings({});
  if (variable('HOLDPOINT_PUBLIC_URL')) return publicUrl;
  return findLocalServer(dataDir)?.url ?? publicUrl;
}

/** Writes the file by which other commands find this process. Returns a function that removes it. */
export function writeServerFile(dataDir: string, server: LocalServer): () => void {
  const file = getServerFilePath(dataDir);
  writePrivate(file, JSON.stringify({ ...server, ...identify(process.pid) }, null, 2));
  return () => {
    if ((readRecord(file) as ServerRecord | undefined)?.pid === process.pid) rmSync(file);
  };
}
