import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { prepare, run } from './checkout.mjs';

await prepare();
// jiti cannot compile decorated classes, so the libraries come from the build.
const built = readdirSync('libs').map((lib) => [
  `@holdpoint/${lib}`,
  resolve(`dist/libs/${lib}/src`),
]);
const env = { ...process.env, JITI_ALIAS: JSON.stringify(Object.fromEntries(built)) };
await run('node_modules/.bin/jiti', ['test/pictures/main.ts'], { env });
