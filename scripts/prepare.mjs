// npm runs this after it has installed the checkout, also the one that it makes of a git URL.
import { existsSync } from 'node:fs';
import { build } from './checkout.mjs';

if (existsSync('node_modules/.bin/nest')) await build();
else console.error('Holdpoint was not built: its development packages are not installed.');
