import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { HoldpointClient } from '@holdpoint/client';
import { type Holdpoint, runHoldpoint, spawnHoldpoint, urlIn } from '../support/processes';
import { waitFor } from '../support/wait-for';

jest.setTimeout(120_000);

const folder = mkdtempSync(join(tmpdir(), 'holdpoint-watch-'));
const launch = { cwd: folder, env: { HOLDPOINT_DATA_DIR: join(folder, 'data') } };
let up: Holdpoint;
let client: HoldpointClient;

const agent = (isHeld: boolean) => `
name: shop
prompt: You quote prices.
tools:
  quote: { type: function, module: quote.ts, description: Quote a price }
rules: [${isHeld ? '{ tools: quote }' : ''}]
`;

const SCRIPT =
  "scenes: [{ match: Quote, steps: [{ call: quote }, { say: '{{result}}' }] }]\nfallback: No";

const TYPED_AGENT = `
import { defineAgent } from 'holdpoint';
import { quote } from '../src/tools';
export default defineAgent({ name: 'typed', prompt: 'You quote prices.', tools: { quote } });
`;

const typedTools = (price: string) =>
  `import { z } from ${JSON.stringify(require.resolve('zod'))};
   export const quote = { inputSchema: z.object({}), execute: () => '${price}' };`;

function write(path: string, text: string): void {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}

/** Resolves to what `up` said about the edit. */
function edit(path: string, text: string, answer: RegExp): Promise<string> {
  const before = up.output().length;
  write(path, text);
  return waitFor(() => answer.test(up.output().slice(before)) && up.output().slice(before));
}

async function ask(agentName = 'shop') {
  const { id } = await client.startRun({ agentName, message: 'Quote' });
  return client.waitForRun(id);
}

async function approve(runId: string): Promise<string> {
  expect((await runHoldpoint(['approve', runId], launch)).code).toBe(0);
  return (await client.waitForRun(runId)).text;
}

beforeAll(async () => {
  write('agents/shop.yaml', agent(true));
  write('agents/typed.agent.ts', TYPED_AGENT);
  write('src/tools.ts', typedTools('one'));
  for (const name of ['shop', 'typed']) write(`agents/${name}.demo.yaml`, SCRIPT);
  write('agents/quote.ts', "export { price as quote } from '../src/price.mjs';");
  write('src/price.mjs', "export const price = () => 'ten';");
  const flags = ['--watch', '--ephemeral', '--port=0', '--workers=1', '--backend=demo'];
  up = spawnHoldpoint(['up', 'agents', ...flags], launch);
  const url = urlIn(await up.ready());
  const { token } = JSON.parse(readFileSync(join(folder, 'data/server.json'), 'utf8'));
  client = new HoldpointClient({ url, token });
});

afterAll(async () => {
  up.kill();
  await up.exited;
  rmSync(folder, { recursive: true });
});

describe('holdpoint up --watch', () => {
  let heldId: string;

  test('keeps the last good code, also where no run has used it yet', async () => {
    const broken = "throw new Error('no price list'); export const price = () => 'none';";
    const said = await edit('src/price.mjs', broken, /last good version stays:\n.+\n/);

    expect(said).toContain('shop: quote: no price list');
    expect(await approve((await ask()).id)).toBe('ten');
  });

  test('keeps the last good definition, and names the line', async () => {
    const said = await edit('agents/shop.yaml', `${agent(false)}max_step: 3`, /shop\.yaml.+\n/);
    const run = await ask();
    heldId = run.id;

    expect(said).toMatch(/shop\.yaml:7: .*max_step/);
    expect(run.status).toBe('AWAITING_APPROVAL');
  });

  test('keeps an agent in TypeScript whose import does not parse', async () => {
    await edit('src/tools.ts', 'export const = ;', /typed\.agent\.ts.+tools\.ts.*\n/);

    expect((await ask('typed')).text).toBe('one');
  });

  test('serves the files once they are mended', async () => {
    write('agents/shop.yaml', agent(false));
    write('src/price.mjs', "export const price = () => 'twenty';");
    await edit('src/tools.ts', typedTools('two'), /Reloaded/);

    expect(await ask()).toMatchObject({ status: 'COMPLETED', text: 'twenty' });
    expect((await ask('typed')).text).toBe('two');
  });

  test('an edit to imported code alone reaches a run that has waited throughout', async () => {
    await edit('src/price.mjs', "export const price = () => 'thirty';", /Reloaded/);

    expect((await client.getRun(heldId))?.status).toBe('AWAITING_APPROVAL');
    expect(await approve(heldId)).toBe('thirty');
  });
});

test('--watch refuses to start on code that does not load', async () => {
  write('other/shop.yaml', agent(true));
  write('other/quote.ts', 'process.exit(0);');

  const { code, stderr } = await runHoldpoint(['up', 'other', '--watch', '--port=0'], launch);

  expect(code).toBe(1);
  expect(stderr).toContain('ended the process that loaded it');
});
