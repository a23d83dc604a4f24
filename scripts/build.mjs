import { prepare } from './checkout.mjs';

await prepare();
