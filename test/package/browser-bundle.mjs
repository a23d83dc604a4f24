import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { build } from 'vite';

const WEB_GLOBALS = [
  ...['fetch', 'URL', 'URLSearchParams', 'Headers', 'Response', 'crypto', 'performance'],
  ...['AbortController', 'AbortSignal', 'TextDecoder', 'TextDecoderStream', 'TransformStream'],
  ...['setTimeout', 'clearTimeout'],
];

const refuseBuiltins = {
  name: 'refuse-builtins',
  enforce: 'pre',
  resolveId(id, importer) {
    if (isBuiltin(id)) throw new Error(`${importer} imports ${id}, which no browser has.`);
  },
};

/** The client, bundled for a browser, and run where there is no `require` or `process`. */
export async function bundleForBrowser(project, entryPoint) {
  project.write('page.js', `export { HoldpointClient } from '${entryPoint}';`);
  const lib = { entry: join(project.folder, 'page.js'), formats: ['iife'], name: 'page' };
  const [{ output }] = await build({
    root: project.folder,
    configFile: false,
    logLevel: 'warn',
    plugins: [refuseBuiltins],
    build: { lib, write: false },
  });
  const globals = Object.fromEntries(WEB_GLOBALS.map((name) => [name, globalThis[name]]));
  return runInNewContext(`${output[0].code};page.HoldpointClient`, globals);
}
