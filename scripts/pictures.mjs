import { prepare, run } from './checkout.mjs';

await prepare();
const env = { ...process.env, JITI_TSCONFIG_PATHS: 'true' };
await run('node_modules/.bin/jiti', ['test/pictures/main.ts'], { env });
