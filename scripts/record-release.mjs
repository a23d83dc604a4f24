import { prepare, run } from './checkout.mjs';

await prepare();
await run('node_modules/.bin/jiti', ['test/upgrades/record.ts', ...process.argv.slice(2)]);
