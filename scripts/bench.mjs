import { install, prepare, run } from './checkout.mjs';

await prepare();
await install('bench');
await run('node_modules/.bin/jiti', ['bench/main.ts', ...process.argv.slice(2)]);
