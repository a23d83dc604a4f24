import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from '../../support/database';
import { breakConnection } from '../../support/tool-server';
import { waitFor } from '../../support/wait-for';
import { change } from '../api/desk';
import { call, gate, inOrder, startStage } from '../runs/stage';

let stage;

beforeAll(async () => {
  const tools = { pay: {}, look: { effect: 'read' }, refund: { approval: 'required' } };
  const env = { HOLDPOINT_LEASE_MS: '1000' };
  stage = await startStage({ desk: { tools } }, { privatePostgres: true, env });
});
afterAll(() => stage?.stop());

const kindsOf = ({ pendingApprovals }) => pendingApprovals.map(({ kind }) => kind);

/** A run whose model is in the middle of its first answer, and asks for these calls one by one. */
async function begin(...calls) {
  const { open, opened } = gate();
  const scene = await stage.scene(({ step }) =>
    calls[step] ? { calls: [calls[step]], stall: opened } : { text: 'Done.' },
  );
  const { id } = await scene.start('desk', 'Go');
  await waitFor(() => scene.requests().length === 1);
  return { ...scene, id, answer: open };
}

async function whileStopped(work) {
  const { stack } = stage;
  const processes = [...stack.apis, ...stack.workers];
  for (const each of processes) each.kill('SIGKILL');
  await Promise.all(processes.map(({ exited }) => exited));
  await work();
  await Promise.all([stack.startApi(), stack.startWorker()]);
}

/** Copying a database needs no client program, and gives it a new identity as a restore does. */
async function copyDatabase(from: string, to: string) {
  const run = (text: string) => sql(stage.stack.postgres.url, text);
  await run(
    `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${from}'`,
  );
  await run(`DROP DATABASE IF EXISTS ${to} WITH (FORCE)`);
  await run(`CREATE DATABASE ${to} TEMPLATE ${from}`);
}

test('after a restore, no write that the database has forgotten runs unasked', async () => {
  const name = new URL(stage.stack.databaseUrl).pathname.slice(1);
  const paying = await begin(
    call('look'),
    ...[1, 2, 3, 4].map((amount) => call('pay', { amount })),
  );
  const held = await begin(call('refund'));
  held.answer();
  const waiting = await held.until(held.id, 'AWAITING_APPROVAL');
  await whileStopped(() => copyDatabase(name, 'backup'));
  paying.answer();
  await paying.until(paying.id, 'COMPLETED');
  const payments = () => paying.bodies().flatMap(({ amount }) => amount ?? []);

  await whileStopped(() => copyDatabase('backup', name));

  // The doubt lasts until a person finds a write that had not been made.
  for (const [amount, result] of [
    [1, {}],
    [2, {}],
    [3, undefined],
  ]) {
    const run = await paying.until(paying.id, 'AWAITING_APPROVAL');
    const [{ toolCallId, ...hold }] = run.pendingApprovals;
    const reason = expect.stringContaining('restored');
    expect(hold).toMatchObject({ kind: 'IN_DOUBT', arguments: { amount }, reason });
    expect(payments()).toEqual([1, 2, 3, 4]);
    await paying.decide(run.id, [{ toolCallId, approved: true, result }]);
  }
  await paying.until(paying.id, 'COMPLETED');
  expect(payments()).toEqual([1, 2, 3, 4, 3, 4]);

  const warned = { ...waiting.pendingApprovals[0], reason: expect.stringContaining('restored') };
  expect((await held.get(held.id)).pendingApprovals).toEqual([warned]);
  const env = { HOLDPOINT_URL: stage.stack.url, HOLDPOINT_TOKEN: held.member.token };
  expect(await stage.stack.cli(['approve', held.id], { env })).toMatchObject({ code: 2 });
  await held.approve(waiting);
  await held.until(held.id, 'COMPLETED');
  await held.approve(await held.reach('AWAITING_APPROVAL', 'desk'));
  await waitFor(() => held.calls().length === 2);
});

test('a new timeline is noticed by running processes, and an operator lifts the doubt', async () => {
  const { postgres, cli } = stage.stack;
  const scene = await begin(call('pay'));
  const data = join(postgres.folder, 'cluster/data');
  await postgres.stop();
  appendFileSync(
    join(data, 'postgresql.auto.conf'),
    "restore_command = 'false'\nhot_standby = off\n",
  );
  writeFileSync(join(data, 'recovery.signal'), '');
  await postgres.start();

  scene.answer();
  expect(kindsOf(await scene.until(scene.id, 'AWAITING_APPROVAL'))).toEqual(['IN_DOUBT']);
  expect(scene.calls()).toEqual([]);

  expect(await cli(['admin', 'confirm-nothing-lost'])).toMatchObject({ code: 0 });
  await scene.until(scene.id, 'COMPLETED');
  expect(scene.calls()).toHaveLength(1);
});

test('an operator can declare a restore that left no trace', async () => {
  const scene = await begin(call('pay'));

  expect(await stage.stack.cli(['admin', 'mark-restored'])).toMatchObject({ code: 0 });
  scene.answer();

  expect(kindsOf(await scene.until(scene.id, 'AWAITING_APPROVAL'))).toEqual(['IN_DOUBT']);
  expect(scene.calls()).toEqual([]);
});

test('neither a fork nor a new turn gets around the doubt', async () => {
  const scene = await begin(call('pay'));
  await stage.stack.cli(['admin', 'mark-restored']);
  const { conversationId } = await scene.cancel(scene.id);
  scene.answer();

  for (const { id } of [await scene.fork(scene.id, 0), await scene.send(conversationId, 'Again')]) {
    expect(kindsOf(await scene.until(id, 'AWAITING_APPROVAL'))).toEqual(['IN_DOUBT']);
  }
  expect(scene.calls()).toEqual([]);
});

test('a second attempt that was approved before the restore is asked about again', async () => {
  const scene = await stage.scene(inOrder({ calls: [call('pay')] }), breakConnection);
  const owner = await stage.stack.addMember();
  const doubt = await scene.reach('AWAITING_APPROVAL', 'desk');
  await change(owner, 'pauseAgents', {});
  await scene.approve(doubt);
  await stage.stack.cli(['admin', 'mark-restored']);

  await change(owner, 'resumeAgents', {});

  const { pendingApprovals } = await scene.until(doubt.id, 'AWAITING_APPROVAL');
  expect([pendingApprovals[0].reason, scene.calls().length]).toEqual([
    expect.stringContaining('restored'),
    1,
  ]);
});
