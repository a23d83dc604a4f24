import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from './environment';

const isMac = process.platform === 'darwin';

export function readDataDir(environment: Environment): string {
  const chosen = environment.path('HOLDPOINT_DATA_DIR');
  if (chosen) return chosen;
  const usual = join(homedir(), isMac ? 'Library/Application Support' : '.local/share');
  return resolve(environment.path('XDG_DATA_HOME') ?? usual, 'holdpoint');
}

export function readCacheDir(environment: Environment): string {
  const chosen = environment.path('HOLDPOINT_CACHE_DIR');
  if (chosen) return chosen;
  // Root runs PostgreSQL as another user, who cannot reach programs in root's home.
  if (process.getuid?.() === 0) return '/var/cache/holdpoint';
  const usual = join(homedir(), isMac ? 'Library/Caches' : '.cache');
  return resolve(environment.path('XDG_CACHE_HOME') ?? usual, 'holdpoint');
}
