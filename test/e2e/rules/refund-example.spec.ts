import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runsOf } from '../../support/runs';
import { startStack } from '../../support/stack';

jest.setTimeout(120_000);

const example = (name) =>
  readFileSync(join(__dirname, '../../../examples/agents/refunds', name), 'utf8');
const FILES = ['config.yaml', 'demo.yaml', 'shop.ts'];

let stack;

beforeAll(async () => {
  const agents = Object.fromEntries(FILES.map((name) => [`refunds/${name}`, example(name)]));
  stack = await startStack({ agents, env: { HOLDPOINT_BACKEND: 'demo' } });
});
afterAll(() => stack.stop());

const cli = ({ token }, ...args) =>
  stack.cli(args, { env: { HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: token } });
const refunds = () =>
  readFileSync(join(stack.agentsDir, 'refunds/ledger.jsonl'), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line).amount);

test('each refund gets the approvals that its amount needs, and its record shows any change', async () => {
  const owner = await stack.addMember({ groups: ['finance'] });
  const controller = await stack.addMember({
    email: 'controller@example.com',
    role: 'MEMBER',
    groups: ['finance'],
  });
  const treasurer = await stack.addMember({
    email: 'treasurer@example.com',
    role: 'MEMBER',
    groups: ['finance'],
  });
  const runs = runsOf(owner);
  const reach = async (status, message) =>
    runs.until((await runs.start('refunds', message)).id, status);

  await reach('COMPLETED', 'Refund order A-1002');
  const medium = await reach('AWAITING_APPROVAL', 'I want a refund');
  expect(refunds()).toEqual([49.5]);
  await runs.approve(medium);
  await runs.until(medium.id, 'COMPLETED');

  // The owner is in finance too, but asked for it.
  const large = await reach('AWAITING_APPROVAL', 'Refund order A-1003');
  await runs.approve(large);
  const lowered = { id: 'A-1003', amount: 900 };
  const edit = await cli(controller, 'approve', large.id, '--arguments', JSON.stringify(lowered));
  expect(edit.stderr).not.toMatch(/error|INVALID|FORBIDDEN/);
  expect((await runs.approve(await runs.get(large.id))).pendingApprovals).toMatchObject([
    { arguments: lowered },
  ]);
  expect(refunds()).toEqual([49.5, 149]);

  expect((await cli(treasurer, 'approve', large.id)).code).toBe(0);
  expect((await runs.until(large.id, 'COMPLETED')).text).toContain('900 dollars on order A-1003');
  expect(refunds()).toEqual([49.5, 149, 900]);

  const key = (await cli(owner, 'audit', 'key')).stdout.trim();
  const record = (await cli(owner, 'audit', 'export', large.id)).stdout;
  expect(record).toMatch(/controller@example\.com.*treasurer@example\.com/s);
  const verify = async (text) => {
    const file = join(dirname(stack.agentsDir), 'record.jsonl');
    writeFileSync(file, text);
    return (await stack.cli(['audit', 'verify', file, '--key', key])).code;
  };
  expect(await verify(record)).toBe(0);
  expect(await verify(record.replace('"amount":900', '"amount":800'))).toBe(1);
});
