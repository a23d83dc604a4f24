import { linkSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readRecord, writePrivate } from '../private-file';
import { identify, isRunning, type ProcessIdentity } from '../process-identity';

export interface DataFolder {
  path: string;
  release: () => void;
}

export class FolderInUse extends Error {}

export function createTemporaryFolder(): DataFolder {
  const path = mkdtempSync(join(tmpdir(), 'holdpoint-'));
  return { path, release: () => rmSync(path, { recursive: true, force: true }) };
}

/** Takes the folder for this process alone. A lock whose holder is dead counts for nothing. */
export function lockFolder(path: string): DataFolder {
  const lock = join(path, 'lock.json');
  const claim = `${lock}.claim-${process.pid}`;
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    writePrivate(claim, JSON.stringify(identify(process.pid)));
  } catch (error) {
    const { code = 'failed' } = error as NodeJS.ErrnoException;
    const fix = 'Set HOLDPOINT_DATA_DIR to another folder.';
    throw new Error(`Cannot write to ${path} (${code}). ${fix}`, { cause: error });
  }

  try {
    while (!linkIfAbsent(claim, lock)) {
      const holder = readRecord(lock) as ProcessIdentity | undefined;
      if (holder && isRunning(holder)) {
        throw new FolderInUse(
          `Another \`holdpoint up\` (pid ${holder.pid}) is using ${path}. ` +
            'Stop it, add --ephemeral, or set HOLDPOINT_DATA_DIR to another folder.',
        );
      }
      rmSync(lock, { force: true });
    }
  } finally {
    rmSync(claim);
  }
  return { path, release: () => rmSync(lock, { force: true }) };
}

/** Unlike an exclusive write, a link never shows another process an empty file. */
function linkIfAbsent(existing: string, path: string): boolean {
  try {
    linkSync(existing, path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}
