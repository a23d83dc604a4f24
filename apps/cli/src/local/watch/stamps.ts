import { readdirSync, statSync } from 'node:fs';

/** For each path, a text that changes when the file does, or the names in the folder do. */
export type Stamps = Record<string, string>;

export function stampOf(path: string): string {
  try {
    const stats = statSync(path);
    if (!stats.isDirectory()) return `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
    return JSON.stringify(readdirSync(path).filter((name) => !name.startsWith('.')));
  } catch {
    return 'missing';
  }
}

export function stampAll(paths: string[]): Stamps {
  return Object.fromEntries(paths.map((path) => [path, stampOf(path)]));
}

export function areCurrent(stamps: Stamps): boolean {
  return Object.entries(stamps).every(([path, stamp]) => stampOf(path) === stamp);
}
