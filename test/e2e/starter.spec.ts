import { spawnSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inheritedEnv, runHoldpoint } from '../support/processes';

const JEST_TEST = `
const { defineAgent } = require('holdpoint');
const { runAgent } = require('holdpoint/testing');

const model = [{ call: 'refund', args: { order: 'A', amount: 500 } }, { say: 'Done' }];
const value = defineAgent({
  name: 'refunds',
  prompt: 'Refund.',
  executor: { backend: 'demo' },
  tools: {
    refund: {
      type: 'function',
      module: 'refunds.tools.ts',
      parameters: { type: 'object', properties: { order: {}, amount: { type: 'number' } } },
      approval: { when: 'args.amount > 100' },
    },
  },
});

test.each([value, 'refunds.agent.ts'])('holds %#', async (agent) => {
  const run = await runAgent(agent, { message: 'Go', model });
  expect(run.status).toBe('AWAITING_APPROVAL');
  await run.approve();
  expect(run.toolCalls[0].result).toStrictEqual({ order: 'A', refunded: 500 });
});`;

let folder: string;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'holdpoint-starter-'));
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(process.cwd(), join(folder, 'node_modules/holdpoint'));
});
afterEach(() => rmSync(folder, { recursive: true }));

const init = () => runHoldpoint(['init'], { cwd: folder });

function node(...args: string[]) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: folder,
    env: inheritedEnv(),
    encoding: 'utf8',
  });
  return { status, output: stdout + stderr };
}

it('writes a test that passes', async () => {
  expect((await init()).stdout).toContain('node --test refunds.test.mjs');
  expect(node('--test', 'refunds.test.mjs')).toEqual({
    status: 0,
    output: expect.stringContaining('pass 3'),
  });
});

it('can be tested under a Jest that transforms nothing', async () => {
  await init();
  writeFileSync(join(folder, 'plain.test.js'), JEST_TEST);
  const config = JSON.stringify({ transform: {}, testRegex: 'plain.test.js' });
  expect(node(require.resolve('jest/bin/jest'), '--config', config)).toEqual({
    status: 0,
    output: expect.stringContaining('2 passed'),
  });
});

it('writes nothing if one of its files exists', async () => {
  writeFileSync(join(folder, 'refunds.test.mjs'), 'mine');
  expect(await init()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('refunds.test.mjs'),
  });
  expect(readdirSync(folder).sort()).toEqual(['node_modules', 'refunds.test.mjs']);
  expect(readFileSync(join(folder, 'refunds.test.mjs'), 'utf8')).toBe('mine');
});

it('leaves an existing .env alone', async () => {
  writeFileSync(join(folder, '.env'), 'MINE=1');
  expect((await init()).code).toBe(0);
  expect(readFileSync(join(folder, '.env'), 'utf8')).toBe('MINE=1');
});
