import { randomUUID } from 'node:crypto';
import { Client } from 'pg';
import { runsOf } from '../../support/runs';
import { waitFor } from '../../support/wait-for';
import { change } from '../api/desk';
import { call, gate, startSharedStage } from './stage';

let stage;

beforeAll(async () => {
  const helper = { type: 'agent', agent: 'desk', description: 'Hands work down' };
  stage = await startSharedStage({
    desk: {
      tools: { pay: {}, look: { effect: 'read' }, refund: { approval: { by: ['group:finance'] } } },
    },
    keyed: { tools: { pay: { headers: { authorization: 'Bearer ${org.BANK_TOKEN}' } } } },
    lead: { tools: { helper } },
    chief: { tools: { helper: { ...helper, agent: 'lead' } } },
  });
});
afterAll(() => stage?.stop());

/** An organization of its own, with a run whose model is in the middle of asking for `calls`. */
async function begin(calls, { agent = 'desk', tool = undefined, before = undefined } = {}) {
  const org = randomUUID();
  const owner = await stage.stack.addMember({ org });
  const approver = await stage.stack.addMember({ org, role: 'MEMBER', groups: ['finance'] });
  const { open, opened } = gate();
  const scene = await stage.scene(
    ({ step, body }) => {
      if (step > 0) return { text: 'Done.' };
      const delegates = body.tools.some((each) => each.function.name === 'helper');
      return delegates ? { calls: [call('helper', { input: 'Go' })] } : { calls, stall: opened };
    },
    tool,
    { org },
  );
  await before?.(owner);
  const { id } = await scene.start(agent, 'Go');
  await waitFor(() => scene.requests().length === ({ lead: 2, chief: 3 }[agent] ?? 1));
  const rows = () =>
    stage.stack.sql('SELECT * FROM runs WHERE organization_id = $1 ORDER BY created_at', [
      owner.organizationId,
    ]);
  return {
    ...scene,
    id,
    owner,
    approver,
    rows,
    answer: open,
    paused: () => waitFor(async () => (await rows()).some((row) => row.suspension === 'PAUSED')),
  };
}

/** Approves the run's refund while nothing may run, makes a change, and lets the run go on. */
async function changeAfterApproval(make) {
  const scene = await begin([call('refund')]);
  scene.answer();
  const held = await scene.until(scene.id, 'AWAITING_APPROVAL');
  await change(scene.owner, 'pauseAgents', {});
  await runsOf(scene.approver).approve(held);
  await scene.paused();
  await make(scene);
  await change(scene.owner, 'resumeAgents', {});
  return scene;
}

const setRules = (owner, ...rules) => change(owner, 'setOrganizationRules', { rules });

describe('a change reaches a run that is working', () => {
  test.concurrent.each(['pay', 'look'])('a deny rule on %s', async (name) => {
    const scene = await begin([call(name)]);

    await setRules(scene.owner, { tools: name, action: 'deny' });
    scene.answer();

    const run = await scene.until(scene.id, 'COMPLETED');
    expect([run.toolCalls[0].status, scene.calls()]).toEqual(['DENIED', []]);
    expect(scene.requests()).toHaveLength(2);
  });

  test.concurrent('a deleted secret', async () => {
    const secret = { scope: 'ORGANIZATION', name: 'BANK_TOKEN' };
    const set = (owner, value) => change(owner, 'setSecret', { ...secret, value });
    const scene = await begin([call('pay')], {
      agent: 'keyed',
      before: (owner) => set(owner, 'the-old-token'),
    });

    await change(scene.owner, 'deleteSecret', secret);
    scene.answer();

    expect((await scene.until(scene.id, 'SUSPENDED')).suspension.reason).toBe('MISSING_SECRETS');
    await set(scene.owner, 'the-new-token');
    await scene.until(scene.id, 'COMPLETED');
    expect(scene.calls().map(({ headers }) => headers.authorization)).toEqual([
      'Bearer the-new-token',
    ]);
  });

  test.concurrent('the removal of its member', async () => {
    const scene = await begin([call('pay')]);

    await change(scene.owner, 'removeMember', { userId: scene.member.userId });
    scene.answer();

    const run = await runsOf(scene.owner).until(scene.id, 'FAILED');
    expect([run.errorCode, scene.calls()]).toEqual(['member_removed', []]);
  });

  test.concurrent('a change that commits while the attempt does', async () => {
    const scene = await begin([call('pay')]);
    const admin = new Client(stage.stack.databaseUrl);
    await admin.connect();
    const rules = JSON.stringify([{ on: 'tool_call', tools: ['pay'], action: 'deny' }]);
    await admin.query('BEGIN; SET CONSTRAINTS ALL IMMEDIATE');
    await admin.query('UPDATE organizations SET rules = $2 WHERE id = $1', [
      scene.owner.organizationId,
      rules,
    ]);

    scene.answer();
    const blocked = 'SELECT FROM pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid))';
    await waitFor(async () => (await stage.stack.sql(blocked, [admin.processID])).length > 0);
    await admin.query('COMMIT');
    await admin.end();

    await scene.until(scene.id, 'COMPLETED');
    expect(scene.calls()).toEqual([]);
  });
});

describe('an approved call that has not gone out', () => {
  test.concurrent('is held again by a stricter rule', async () => {
    const scene = await changeAfterApproval(({ owner }) => setRules(owner, { by: 'role:owner' }));

    const run = await scene.until(scene.id, 'AWAITING_APPROVAL');
    expect(scene.calls()).toEqual([]);

    await runsOf(scene.owner).approve(run);
    await scene.until(scene.id, 'COMPLETED');
    expect(scene.calls()).toHaveLength(1);
  });

  test.concurrent.each([
    ['removeMember', {}],
    ['updateMember', { groups: [] }],
  ])('loses the vote of an approver after %s', async (mutation, more) => {
    const scene = await changeAfterApproval(({ owner, approver }) =>
      change(owner, mutation, { userId: approver.userId, ...more }),
    );

    const run = await scene.until(scene.id, 'AWAITING_APPROVAL');

    expect(run.pendingApprovals[0].reason).toContain('have changed');
    expect(scene.calls()).toEqual([]);
  });

  test.concurrent('goes out once after a change that does not concern it', async () => {
    const scene = await changeAfterApproval(({ owner }) => setRules(owner, { tools: 'pay' }));
    await scene.until(scene.id, 'COMPLETED');
    expect(scene.calls()).toHaveLength(1);
  });
});

describe('a pause', () => {
  test.concurrent('stops the next call and new runs, and loses nothing', async () => {
    const scene = await begin([call('pay')]);

    await change(scene.owner, 'pauseAgents', {});
    scene.answer();

    const later = await scene.reach('SUSPENDED', 'desk');
    const first = await scene.until(scene.id, 'SUSPENDED');
    expect([first.suspension.reason, later.suspension.reason]).toEqual(['PAUSED', 'PAUSED']);
    expect([scene.calls().length, scene.requests().length]).toEqual([0, 1]);

    await change(scene.owner, 'resumeAgents', {});
    await Promise.all([first, later].map(({ id }) => scene.until(id, 'COMPLETED')));
    expect([scene.calls().length, scene.requests().length]).toEqual([2, 4]);
  });

  test.concurrent('records a call in flight, and stops the model step after it', async () => {
    const { open, opened } = gate();
    const scene = await begin([call('pay')], { tool: () => opened.then(() => 'paid') });
    scene.answer();
    await waitFor(() => scene.calls().length === 1);

    await change(scene.owner, 'pauseAgents', { agentName: 'desk' });
    open();

    const run = await scene.until(scene.id, 'SUSPENDED');
    expect([run.toolCalls[0].result, scene.requests().length]).toEqual(['paid', 1]);
  });

  test.concurrent('of one agent stops the sub-agents below it, and no other run', async () => {
    const scene = await begin([call('pay')], { agent: 'chief' });

    await change(scene.owner, 'pauseAgents', { agentName: 'lead' });
    scene.answer();

    await scene.paused();
    expect(scene.calls()).toEqual([]);
    await scene.reach('COMPLETED', 'desk');
    await change(scene.owner, 'resumeAgents', { agentName: 'lead' });
    await scene.until(scene.id, 'COMPLETED');
    expect(scene.calls()).toHaveLength(2);
  });
});

test.concurrent.each([
  ['crash_loop', 'crash_count = 5'],
  ['record_altered', `head_hash = '\\x00'`],
])('a parent that fails with %s ends its descendants', async (code, damage) => {
  const scene = await begin([call('pay')], { agent: 'chief' });
  await waitFor(
    async () => (await scene.rows()).filter(({ suspension }) => suspension).length === 2,
  );

  await stage.stack.sql(
    `UPDATE runs SET ${damage}, status = 'PENDING', suspension = NULL, due_at = now() WHERE id = $1`,
    [scene.id],
  );
  expect((await scene.until(scene.id, 'FAILED')).errorCode).toBe(code);
  scene.answer();

  expect((await scene.rows()).map(({ status }) => status)).toEqual([
    'FAILED',
    'CANCELLED',
    'CANCELLED',
  ]);
  await scene.reach('COMPLETED', 'desk');
  expect(scene.calls()).toHaveLength(1);
});
