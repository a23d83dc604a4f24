import { readFileSync } from 'node:fs';
import { parse } from 'dotenv';
import { SettingsError } from './settings-error';

/** A folder named .env is usually a Python environment, and none of our business. */
const NO_FILE = ['ENOENT', 'EISDIR'];

export function readEnvFile(path: string): Record<string, string> {
  try {
    return parse(decode(readFileSync(path)));
  } catch (error) {
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    if (NO_FILE.includes(code)) return {};
    throw new SettingsError(`.env cannot be read (${code}).`);
  }
}

/** Windows PowerShell writes UTF-16. The decoder drops the byte order mark. */
function decode(bytes: Buffer): string {
  const mark = bytes.toString('hex', 0, 2);
  if (mark === 'feff') bytes.swap16();
  return new TextDecoder(mark === 'feff' || mark === 'fffe' ? 'utf-16le' : 'utf-8').decode(bytes);
}
