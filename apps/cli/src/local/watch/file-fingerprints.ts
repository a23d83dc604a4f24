import { readdirSync, statSync } from 'node:fs';
import { Session } from 'node:inspector';
import { createRequire } from 'node:module';
import { isAbsolute, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

/** For each path, a text that changes when the file does, or the names in the folder do. */
export type FileFingerprints = Record<string, string>;

const OWN_CODE = join(__dirname, '../../../../..') + sep;

export function readStamp(path: string): string {
  try {
    const stats = statSync(path);
    if (!stats.isDirectory()) return `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
    return JSON.stringify(readdirSync(path).filter((name) => !name.startsWith('.')));
  } catch {
    return 'missing';
  }
}

export function readStamps(paths: string[]): FileFingerprints {
  return Object.fromEntries(paths.map((path) => [path, readStamp(path)]));
}

export function areCurrent(stamps: FileFingerprints): boolean {
  return Object.entries(stamps).every(([path, stamp]) => readStamp(path) === stamp);
}

/**
 * Notes the user's code as this process loads it. Only the inspector sees all of it: what jiti
 * compiles, CommonJS, ES modules, and files that do not parse.
 */
export function trackLoadedFiles(): () => FileFingerprints {
  const stamps: FileFingerprints = {};
  const note = (url: string) => {
    const path = url.startsWith('file:') ? fileURLToPath(url) : url;
    if (isUsers(path)) stamps[path] ??= readStamp(path);
  };
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => note(params.url));
  session.on('Debugger.scriptFailedToParse', ({ params }) => note(params.url));
  session.post('Debugger.enable');
  session.post('Debugger.setSkipAllPauses', { skip: true });

  return () => {
    // The inspector does not report JSON modules, so those come from the require cache.
    Object.keys(createRequire(__filename).cache).forEach(note);
    return stamps;
  };
}

function isUsers(path: string): boolean {
  return (
    isAbsolute(path) && !path.startsWith(OWN_CODE) && !path.split(sep).includes('node_modules')
  );
}
