import { Session } from 'node:inspector';
import { createRequire } from 'node:module';
import { isAbsolute, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stampOf, type Stamps } from './stamps';

const OWN_CODE = join(__dirname, '../../../../..') + sep;

/**
 * Notes the user's code as this process loads it. Only the inspector sees all of it: what jiti
 * compiles, CommonJS, ES modules, and files that do not parse.
 */
export function noteLoadedFiles(): () => Stamps {
  const stamps: Stamps = {};
  const note = (url: string) => {
    const path = url.startsWith('file:') ? fileURLToPath(url) : url;
    if (isUsers(path)) stamps[path] ??= stampOf(path);
  };
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => note(params.url));
  session.on('Debugger.scriptFailedToParse', ({ params }) => note(params.url));
  session.post('Debugger.enable');
  session.post('Debugger.setSkipAllPauses', { skip: true });

  return () => {
    // JSON is no script.
    Object.keys(createRequire(__filename).cache).forEach(note);
    return stamps;
  };
}

function isUsers(path: string): boolean {
  return (
    isAbsolute(path) && !path.startsWith(OWN_CODE) && !path.split(sep).includes('node_modules')
  );
}
