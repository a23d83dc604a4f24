// Fills packages/client for `npm pack`, with the same files that `holdpoint/client` exports.
import { cpSync, rmSync } from 'node:fs';
import { prepare } from './checkout.mjs';

const OUTPUT = 'packages/client/dist';

await prepare();
rmSync(OUTPUT, { recursive: true, force: true });
for (const lib of ['client', 'contract']) {
  cpSync(`dist/libs/${lib}`, `${OUTPUT}/${lib}`, { recursive: true });
}
cpSync('LICENSE', `${OUTPUT}/LICENSE`);
