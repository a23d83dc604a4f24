import { createRequire } from 'node:module';
import { command, prepare } from './checkout.mjs';

await prepare();

const require = createRequire(import.meta.url);
const { loadLocalSettings } = require('../dist/libs/config/src');
const args = process.argv.slice(2);

try {
  const { agentPaths, variable } = loadLocalSettings({});
  if (agentPaths.length === 0) {
    process.env.HOLDPOINT_AGENTS = 'examples/agents';
    if (!variable('OPENAI_API_KEY')) args.unshift('--backend', 'demo');
  }
} catch {
  // The command reads the same settings, and says which one is wrong.
}

// In this process, so that npm's signals reach it.
process.argv = [process.execPath, command, 'up', ...args];
require(`../${command}`);
