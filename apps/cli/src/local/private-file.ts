import { randomBytes } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/** For records of running processes, where a damaged one means no more than a missing one. */
export function readRecord(path: string): object | undefined {
  const text = readIfPresent(path);
  try {
    return (JSON.parse(text ?? 'null') as object | null) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Only the owner can read the file, and a crash leaves either the old text or the new. */
export function writePrivate(path: string, text: string): void {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, `${text}\n`, { mode: 0o600, flush: true });
  renameSync(draft, path);
}

/** The secret in a file, generated on first use. */
export function keepSecret(path: string): string {
  const kept = readIfPresent(path);
  if (kept) return kept;
  const secret = randomBytes(32).toString('hex');
  writePrivate(path, secret);
  return secret;
}
