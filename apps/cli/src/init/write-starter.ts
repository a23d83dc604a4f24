import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ENV_FILE, STARTER_FILES } from './starter-files';

/** Writes all of the starter or none of it, and returns the paths. An existing .env is left alone. */
export function writeStarter(folder: string): string[] {
  mkdirSync(folder, { recursive: true });
  const exists = (name: string) => lstatSync(join(folder, name), { throwIfNoEntry: false });
  const taken = Object.keys(STARTER_FILES).filter(exists);
  if (taken.length > 0) {
    throw new Error(
      `Nothing was written, because ${folder} already has ${taken.join(', ')}. ` +
        'Name another folder: `holdpoint init DIR`.',
    );
  }
  const files = exists('.env') ? STARTER_FILES : { ...STARTER_FILES, '.env': ENV_FILE };
  return Object.entries(files).map(([name, text]) => {
    const path = join(folder, name);
    writeFileSync(path, text, { flag: 'wx' });
    return path;
  });
}
