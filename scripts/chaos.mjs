import { prepare, run } from './checkout.mjs';

await prepare();
await run('node_modules/.bin/jiti', ['test/chaos/main.ts', ...process.argv.slice(2)]);
