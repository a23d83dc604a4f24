import { prepare, run } from './checkout.mjs';

await prepare();
await run(process.execPath, [
  '--test-reporter=spec',
  'test/package/install.mjs',
  ...process.argv.slice(2),
]);
