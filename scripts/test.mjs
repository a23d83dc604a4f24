import { prepare, run } from './checkout.mjs';

await prepare();
process.env.NODE_ENV = 'test';
await run('node_modules/.bin/jest', process.argv.slice(2));
