import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runsOf } from '../support/runs';
import { call, inOrder, startStage } from './runs/stage';
import { dataOf, mutate } from './api/desk';

const TYPED_SECRET = 'typed-into-the-file';
const SINCE = ['--since', '2020-01-01'];

let stage, key: string, admin;

const audit = (member, ...args: string[]) =>
  stage.stack.cli(['audit', ...args, '--server', stage.stack.url, '--token', member.token]);
const verify = (input: string) =>
  stage.stack.cli(['audit', 'verify', '-', '--key', key], { input });
const recordsIn = (text: string) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const entriesIn = (text: string) => recordsIn(text).flatMap(({ body }) => body?.entries ?? []);
const period = async (member, query = 'since=2020-01-01') => {
  const headers = { authorization: `Bearer ${member.token}` };
  return (await fetch(`${stage.stack.url}/audit/period?${query}`, { headers })).text();
};
const changesIn = (text: string) => recordsIn(text).filter(({ type }) => type === 'change');

beforeAll(async () => {
  stage = await startStage({
    desk: { tools: { refund: { approval: 'required', headers: { 'x-key': TYPED_SECRET } } } },
    named: { tools: { refund: { approval: { by: 'user:named@example.com' } } } },
    boss: { tools: { ask: { type: 'agent', agent: 'desk' } } },
  });
  admin = await stage.stack.addMember({ email: 'approver@example.com', role: 'ADMIN' });
  key = (await audit(admin, 'key')).stdout.trim();
});
afterAll(() => stage?.stop());

test("a run's export shows who approved what, and verifies until one byte changes", async () => {
  const scene = await stage.scene(inOrder({ calls: [call('refund', { amount: 900 }, 'a')] }));
  const { id } = await scene.reach('AWAITING_APPROVAL', 'desk');
  const waiting = await audit(scene.member, 'export', id);
  expect((await verify(waiting.stdout)).stdout).toContain('The record is not final');
  await runsOf(admin).decide(id, [{ toolCallId: 'a', approved: true, arguments: { amount: 500 } }]);
  await scene.until(id, 'COMPLETED');

  const { stdout: text } = await audit(scene.member, 'export', id);

  const shown = ['started', 'held', 'decided', 'attempt', 'result'];
  expect(entriesIn(text).filter(({ type }) => shown.includes(type))).toMatchObject([
    { user: { email: scene.email }, agent: { name: 'desk', version: expect.any(String) } },
    { arguments: { amount: 900 }, rules: [{ tools: ['refund'] }] },
    { by: { email: 'approver@example.com' }, arguments: { amount: 500 } },
    { type: 'attempt', arguments: { amount: 500 } },
    { type: 'result' },
  ]);
  const [file, keyFile] = ['run.jsonl', 'key.txt'].map((name) =>
    join(dirname(stage.stack.agentsDir), name),
  );
  writeFileSync(file, `\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
  writeFileSync(keyFile, `\ufeff${key}\r\n`, 'utf16le');
  expect(await stage.stack.cli(['audit', 'verify', file, '--key', keyFile])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('The record is final.'),
  });
  expect(await verify(text.replace('"amount":500', '"amount":400'))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(`Checkpoint \\d+ of run ${id} was changed`),
  });
});

test('a period holds children and agents without secrets, and names a removed run', async () => {
  const scene = await stage.scene(inOrder({ calls: [call('ask', { input: 'Help' })] }));
  const { id } = await scene.reach('COMPLETED', 'boss');

  const { stdout: text } = await audit(admin, 'export', ...SINCE);

  const records = recordsIn(text);
  const { childId } = entriesIn(text).find(({ type }) => type === 'delegated');
  const runs = records.filter(({ type }) => type === 'run');
  expect(runs.slice(-2)).toMatchObject([{ id }, { id: childId }]);
  const agents = records.filter(({ type }) => type === 'agent');
  expect(agents.map(({ definition }) => definition.name).sort()).toEqual(['boss', 'desk']);
  expect(text).not.toContain(TYPED_SECRET);
  expect(await verify(text)).toMatchObject({ code: 0 });
  const { line, checkpoints } = runs.at(-1);
  const without = text.split('\n').toSpliced(line - 1, checkpoints + 1);
  expect((await verify(without.join('\n'))).stderr).toContain(`Run ${childId} was removed.`);
  expect(recordsIn(await period(admin, 'since=2020-01-01&until=2020-01-02'))).toMatchObject([
    { type: 'header' },
    { sections: [] },
    { final: true },
  ]);
});

test("a member whom a fork's hold names cannot export the turns that the fork copied", async () => {
  const named = await stage.stack.addMember({ email: 'named@example.com', role: 'MEMBER' });
  const scene = await stage.scene(({ userMessage }) =>
    userMessage === 'Refund' ? { calls: [call('refund', {})] } : { text: 'Noted' },
  );
  const { id, conversationId } = await scene.start('named', 'Between us');
  await scene.until(id, 'COMPLETED');
  const later = await scene.start('named', 'Refund', { conversationId });
  await scene.until(later.id, 'AWAITING_APPROVAL');
  const fork = await scene.fork(later.id, 0);
  await scene.until(fork.id, 'AWAITING_APPROVAL');
  const exported = (member, runId) => audit(member, 'export', runId);

  const [plain, refused, ...allowed] = await Promise.all([
    exported(named, later.id),
    exported(named, fork.id),
    exported(scene.member, fork.id),
    exported(admin, fork.id),
  ]);

  expect(plain.code).toBe(0);
  expect(refused).toMatchObject({ stdout: '', stderr: expect.stringContaining('audit:export') });
  for (const { stdout } of allowed) expect(stdout).toContain('Between us');
});

test('an erased run verifies as erased, by whom and when', async () => {
  const scene = await stage.scene(inOrder({ text: 'Forget me' }));
  const { id, conversationId } = await scene.reach('COMPLETED', 'desk');
  const input = { organizationId: admin.organizationId, filter: { conversationId } };
  dataOf(await mutate(admin, 'eraseAgentRuns', 'erased', input));

  const { stdout: text } = await audit(admin, 'export', id);

  expect(text).not.toContain('Forget me');
  expect((await verify(text)).stdout).toMatch(`Run ${id} was erased by approver@example.com at 2`);
});

test('the server signs nothing over a run that was altered in the database', async () => {
  const scene = await stage.scene(inOrder());
  const { id } = await scene.reach('COMPLETED', 'desk');
  const forged = Buffer.from('{"at":1,"entries":[{"type":"forged"}]}');
  await stage.stack.sql('UPDATE checkpoints SET body = $2 WHERE run_id = $1 AND number = 1', [
    id,
    forged,
  ]);

  expect(await audit(admin, 'export', id)).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('checkpoint 1 was changed'),
  });
  const text = await period(admin);
  expect(text).not.toContain('forged');
  expect((await verify(text)).stderr).toContain(`The server could not verify run ${id}`);
});

describe('the log of changes', () => {
  async function newOrganization(org: string) {
    const owner = await stage.stack.addMember({ org, email: 'owner@example.com' });
    const { organizationId } = owner;
    const change = (name: string, input: object, fields = '__typename') =>
      mutate(owner, name, fields, { organizationId, ...input });
    const setSecret = (name: string) =>
      change('setSecret', { scope: 'ORGANIZATION', name, value: 'never-shown' });
    return { owner, change, setSecret };
  }

  test('has each change with its author, and none that was refused', async () => {
    const { owner, change, setSecret } = await newOrganization('Logged');
    const member = { email: 'clerk@example.com', role: 'MEMBER' };
    const added = dataOf(await change('addMember', member, 'member { user { id } }'));
    const userId = added.member.user.id;
    await change('updateMember', { userId, groups: ['finance'] });
    await change('removeMember', { userId });
    await change('removeMember', { userId: owner.userId });
    const { token } = dataOf(await change('createToken', { name: 'ci' }, 'token { id }'));
    await mutate(owner, 'revokeToken', '__typename', { tokenId: token.id });
    await setSecret('SHOP');
    await change('deleteSecret', { scope: 'ORGANIZATION', name: 'SHOP' });
    await change('publishAgent', { source: 'name: own' });
    await change('deleteAgent', { name: 'own' });
    await change('deleteAgent', { name: 'own' });
    await change('setOrganizationRules', { rules: [{ tools: ['refund'], action: 'deny' }] });

    const text = await period(owner);

    const bodies = changesIn(text).map(({ body }) => body);
    expect(bodies.map(({ change }) => change)).toMatchObject([
      { type: 'member_added', member: { email: 'owner@example.com' } },
      { type: 'token_issued' },
      { type: 'member_added', member },
      { type: 'member_changed', member: { groups: ['finance'] } },
      { type: 'member_removed', member },
      { type: 'token_issued', token: { name: 'ci' } },
      { type: 'token_revoked', token },
      { type: 'secret_set', name: 'SHOP' },
      { type: 'secret_deleted', name: 'SHOP' },
      { type: 'agent_published', name: 'own' },
      { type: 'agent_deleted', name: 'own' },
      { type: 'rules_set', rules: [{ tools: ['refund'], action: 'deny' }] },
    ]);
    expect(bodies.map(({ by }) => by?.email)).toEqual([
      undefined,
      undefined,
      ...Array(10).fill('owner@example.com'),
    ]);
    expect(text).not.toContain('never-shown');
    expect((await verify(text)).stdout).toContain('not signed at the time: 2 changes');
  });

  test('stays one chain when changes race, and verifies from its middle', async () => {
    const { owner, change, setSecret } = await newOrganization('Racing');
    await Promise.all(
      ['a', 'b', 'c', 'd'].flatMap((name) => [
        setSecret(name),
        change('publishAgent', { source: `name: ${name}` }),
      ]),
    );

    const changes = changesIn(await period(owner));
    expect(changes).toHaveLength(10);
    const later = await period(owner, `since=${changes[5].time}`);
    expect(changesIn(later)[0].number).toBeGreaterThan(1);
    expect(await verify(later)).toMatchObject({ code: 0 });
  });

  test('refuses an edit, and takes no change on top of one that was forced', async () => {
    const { owner, setSecret } = await newOrganization('Forced');
    await setSecret('FIRST');
    const edit = `UPDATE audit_changes SET body = replace(body, 'FIRST', 'OTHER')
      WHERE organization_id = '${owner.organizationId}'`;
    await expect(stage.stack.sql(edit)).rejects.toThrow('append-only');
    await stage.stack.sql(
      `DO $$ BEGIN SET LOCAL session_replication_role = replica; ${edit}; END $$`,
    );

    expect((await setSecret('SECOND')).errors[0].message).toContain('change 3 was altered');
    expect(await stage.stack.sql("SELECT FROM secrets WHERE name = 'SECOND'")).toEqual([]);
    expect((await verify(await period(owner))).stderr).toContain('change 3 was altered');
  });
});

test.each([
  'since=yesterday',
  'since=2026-02-30',
  'since=2026-01-01T09:00',
  'since=2026-02-01&until=2026-01-01',
  '',
])('the period "%s" is refused', async (query) => {
  expect(JSON.parse(await period(admin, query)).error).toMatchObject({
    code: 'INVALID',
    message: expect.stringContaining('"since" must be'),
  });
});
