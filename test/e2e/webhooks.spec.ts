import { randomUUID } from 'node:crypto';
import { Client } from 'pg';
import { Webhook } from 'standardwebhooks';
import { agentFile } from '../support/agent-file';
import { serveOnLoopback } from '../support/loopback-server';
import { startModelServer } from '../support/model-server';
import { runsOf } from '../support/runs';
import { startStack } from '../support/stack';
import { startToolServer } from '../support/tool-server';
import { waitFor } from '../support/wait-for';
import { codeOf, dataOf, mutate } from './api/desk';
import { call, gate } from './runs/stage';

const PUBLIC_URL = 'https://holdpoint.example.com';
const LIST = `{ result: viewer { organization { webhooks { id origin format events
  deliveries { edges { node { id event status dueAt attempts { at statusCode error } } } } } } } }`;

/** The sweep ends by pruning, which now waits for as long as this session lasts. */
const STALL_SWEEP = `
  CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END $$;
  CREATE TRIGGER stall BEFORE DELETE ON webhook_deliveries EXECUTE FUNCTION stall();
  SELECT pg_advisory_lock(7)`;
const STALLED = `
  SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
  WHERE locktype = 'advisory' AND NOT granted AND datname = current_database()`;

const inboxes = new Map();
let stack, servers, receiver, unlisted;

async function receive({ url, headers }, body, response) {
  const inbox = inboxes.get(url);
  const count = inbox.received.push({ headers, body });
  const status = await inbox.answer(count);
  const wait = status === 429 && { 'retry-after': '3600' };
  response.writeHead(status, { location: `${url}/moved`, ...wait }).end(body);
}

/** A message lists the calls that the model makes. */
function obey({ userMessage, step }) {
  if (userMessage === 'fail') return { status: 400, body: { error: { message: 'Refused.' } } };
  const calls = JSON.parse(userMessage);
  return step === 0 && calls.length > 0 ? { calls } : { text: 'Done.' };
}

beforeAll(async () => {
  [receiver, unlisted] = [await serveOnLoopback(receive), await serveOnLoopback(receive)];
  const model = await startModelServer(obey);
  const tools = await startToolServer({ pay: () => 'paid' });
  servers = [receiver, unlisted, model, tools];
  const file = (name, own) => [`${name}.json`, agentFile(name, { model, tools }, own)];
  const agents = Object.fromEntries([
    file('desk', { pay: { approval: 'required' } }),
    file('board', { pay: { approval: { quorum: 2, reason: 'Two must agree' } } }),
    file('hasty', { pay: { approval: { expires: '1s' } } }),
    file('lacking', { pay: { headers: { 'x-key': '${org.UNSET}' } } }),
    file('boss', { delegate: { type: 'agent', agent: 'desk', description: 'Hands work down' } }),
  ]);
  const env = {
    HOLDPOINT_PUBLIC_URL: `${PUBLIC_URL}/`,
    HOLDPOINT_ALLOW_HOSTS: new URL(receiver.url).host,
  };
  stack = await startStack({ agents, env });
});
afterAll(() => Promise.all([stack?.stop(), ...servers.map((server) => server.close())]));

const accept: (count: number) => unknown = () => 200;

/** An organization of its own, so that each test hears only of its own runs. */
async function tenant() {
  const org = randomUUID();
  const owner = await stack.addMember({ org });
  const runs = runsOf(owner);
  const create = (input) =>
    mutate(owner, 'createWebhook', 'secret webhook { id }', {
      organizationId: owner.organizationId,
      ...input,
    });
  const list = async () => dataOf(await owner.graphql(LIST)).organization.webhooks;

  async function subscribe({ answer = accept, ...input } = {}) {
    const path = `/${randomUUID()}`;
    const received = [];
    inboxes.set(path, { received, answer });
    const { secret, webhook } = dataOf(await create({ url: receiver.url + path, ...input }));
    const deliveries = async () =>
      (await list()).find(({ id }) => id === webhook.id).deliveries.edges.map(({ node }) => node);
    const reach = (count, status) =>
      waitFor(async () => {
        const all = await deliveries();
        return all.length >= count && all.every((each) => each.status === status) && all;
      });
    /** Every payload, verified and in order of time, once nothing is left to deliver. */
    async function heard(count) {
      await reach(count, 'DELIVERED');
      return received
        .map(({ body, headers }) => new Webhook(secret).verify(body, headers))
        .sort((a, b) => a.timestamp?.localeCompare(b.timestamp) || b.type?.localeCompare(a.type));
    }
    return { id: webhook.id, path, secret, received, deliveries, reach, heard };
  }

  return {
    ...runs,
    owner,
    create,
    list,
    subscribe,
    colleague: (role = 'ADMIN') => stack.addMember({ org, role }),
    reach: async (status, agent, calls, more = {}) => {
      const message = typeof calls === 'string' ? calls : JSON.stringify(calls);
      return runs.until((await runs.start(agent, message, more)).id, status);
    },
  };
}

const pay = (amount = 5) => call('pay', { amount });
const typesOf = (payloads) => payloads.map(({ type }) => type);

test.concurrent('a hold, its decision and the end are each told once, and signed', async () => {
  const [us, others] = [await tenant(), await tenant()];
  const [hook, foreign] = [await us.subscribe(), await others.subscribe()];
  const endsOnly = await us.subscribe({ events: ['RUN_COMPLETED'] });
  const held = await us.reach('AWAITING_APPROVAL', 'desk', [pay()], { context: { order: 7 } });
  await us.approve(held);

  const url = `${PUBLIC_URL}/runs/${held.id}`;
  const run = { id: held.id, agent: 'desk', context: { order: 7 }, url };
  const hold = { id: held.pendingApprovals[0].toolCallId, tool: 'pay', arguments: { amount: 5 } };
  const decision = { outcome: 'approved', by: { id: us.owner.userId } };
  expect(await hook.heard(3)).toMatchObject([
    { type: 'approval.requested', data: { run, hold } },
    { type: 'approval.decided', data: { run, hold, decision } },
    { type: 'run.completed', data: { run } },
  ]);
  expect(typesOf(await endsOnly.heard(1))).toEqual(['run.completed']);
  expect(await foreign.deliveries()).toEqual([]);
});

test.concurrent('each vote is told, and so is the hold that an edit makes', async () => {
  const us = await tenant();
  const hook = await us.subscribe({ events: ['APPROVAL_REQUESTED', 'APPROVAL_DECIDED'] });
  const [second, third] = [runsOf(await us.colleague()), runsOf(await us.colleague())];
  const held = await us.reach('AWAITING_APPROVAL', 'board', [pay(9)]);
  await us.approve(held);
  const [{ toolCallId }] = held.pendingApprovals;
  const edit = { toolCallId, approved: true, arguments: { amount: 2 } };
  await third.approve(await second.decide(held.id, [edit]));

  const told = (await hook.heard(5)).map(({ data }) => [
    data.decision?.outcome ?? data.hold.reason,
    data.hold.arguments.amount,
  ]);
  expect(told.sort()).toEqual([
    ['Two must agree', 2],
    ['Two must agree', 9],
    ['approved', 2],
    ['counted', 9],
    ['replaced', 9],
  ]);
});

test.concurrent("a sub-agent's hold is told once, for the root, and its end is not", async () => {
  const us = await tenant();
  const hook = await us.subscribe();
  const delegate = call('delegate', { input: JSON.stringify([pay()]) });
  const held = await us.reach('AWAITING_APPROVAL', 'boss', [delegate]);
  await us.approve(held);
  await us.until(held.id, 'COMPLETED');

  const run = { id: held.id, agent: 'boss' };
  const hold = { id: held.pendingApprovals[0].toolCallId };
  expect(await hook.heard(3)).toMatchObject([
    { type: 'approval.requested', data: { run, hold, subAgent: { agent: 'desk' } } },
    { type: 'approval.decided', data: { run, hold } },
    { type: 'run.completed', data: { run } },
  ]);
});

test.concurrent.each([
  ['an expiry', 'APPROVAL_DECIDED', 'hasty', [pay()], { decision: { outcome: 'expired' } }],
  ['a failure', 'RUN_FAILED', 'desk', 'fail', { error: { code: expect.any(String) } }],
  ['a suspension', 'RUN_SUSPENDED', 'lacking', [], { suspension: { reason: 'MISSING_SECRETS' } }],
])('%s is told', async (_, event, agent, message, data) => {
  const us = await tenant();
  const hook = await us.subscribe({ events: [event] });
  await us.start(agent, typeof message === 'string' ? message : JSON.stringify(message));
  expect(await hook.heard(1)).toMatchObject([{ data }]);
});

test.concurrent('an altered record is reported, and nothing in it is signed and sent', async () => {
  const us = await tenant();
  const hook = await us.subscribe({ events: ['RUN_FAILED'] });
  const failing = await us.subscribe({ events: ['APPROVAL_REQUESTED'], answer: () => 500 });
  const held = await us.reach('AWAITING_APPROVAL', 'desk', [pay()]);
  await stack.sql(`UPDATE checkpoints SET salt = 'x' WHERE run_id = $1 AND number = 2`, [held.id]);
  await stack.sql(`UPDATE runs SET context = '{"planted":1}' WHERE id = $1`, [held.id]);
  await expect(us.approve(held)).rejects.toMatchObject({ code: 'CONFLICT' });

  const [{ data }] = await hook.heard(1);
  expect(data).toMatchObject({
    run: { id: held.id, agent: 'unknown' },
    error: { code: 'record_altered' },
  });
  expect(data.run.context).toEqual({});
  const [{ attempts }] = await failing.reach(1, 'DROPPED');
  expect(attempts.at(-1).error).toContain('does not verify');
});

test.concurrent(
  'a delivery that names no checkpoint reports no failure of a healthy run',
  async () => {
    const us = await tenant();
    const hook = await us.subscribe({ events: ['APPROVAL_REQUESTED'], answer: () => 500 });
    const held = await us.reach('AWAITING_APPROVAL', 'desk', [pay()]);
    await stack.sql(
      'UPDATE webhook_deliveries SET checkpoint = NULL, entry = NULL WHERE run_id = $1',
      [held.id],
    );

    const [{ attempts }] = await hook.reach(1, 'DROPPED');
    expect(attempts.at(-1).error).toContain('names no event');
  },
);

test.concurrent('a redirect is not followed, and the retry has the same id and body', async () => {
  const us = await tenant();
  const hook = await us.subscribe({ answer: (count) => (count === 1 ? 307 : 204) });
  const moved = { received: [], answer: () => 200 };
  inboxes.set(`${hook.path}/moved`, moved);
  await us.reach('COMPLETED', 'desk', []);

  const [delivery] = await hook.reach(1, 'DELIVERED');
  expect(delivery.attempts).toMatchObject([{ statusCode: 307 }, { statusCode: 204 }]);
  expect(hook.received.map(({ headers }) => headers['webhook-id'])).toEqual([
    delivery.id,
    delivery.id,
  ]);
  expect(hook.received[1].body).toBe(hook.received[0].body);
  expect(moved.received).toEqual([]);
});

test.concurrent('a receiver that asks for an hour is left alone for an hour', async () => {
  const us = await tenant();
  const hook = await us.subscribe({ answer: () => 429 });
  await us.reach('COMPLETED', 'desk', []);

  const { dueAt, attempts } = await waitFor(async () =>
    (await hook.deliveries()).find(({ attempts }) => attempts.length > 0),
  );
  expect(Date.parse(dueAt) - Date.parse(attempts[0].at)).toBeGreaterThanOrEqual(3600_000);
});

test.concurrent('after a rotation, which is recorded, only the new secret verifies', async () => {
  const [us, others] = [await tenant(), await tenant()];
  const hook = await us.subscribe();
  const rotate = ({ owner }) =>
    mutate(owner, 'rotateWebhookSecret', 'secret', { webhookId: hook.id });
  const { secret } = dataOf(await rotate(us));
  expect(codeOf(await rotate(others))).toBe('FORBIDDEN');
  await us.reach('COMPLETED', 'desk', []);

  await hook.reach(1, 'DELIVERED');
  const [{ body, headers }] = hook.received;
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({ type: 'run.completed' });
  expect(() => new Webhook(hook.secret).verify(body, headers)).toThrow('No matching signature');
  const [last] = await stack.sql(
    'SELECT body FROM audit_changes WHERE organization_id = $1 ORDER BY number DESC LIMIT 1',
    [us.owner.organizationId],
  );
  expect(JSON.parse(last.body)).toMatchObject({
    by: { id: us.owner.userId },
    change: { type: 'webhook_secret_rotated', webhook: { id: hook.id } },
  });
  expect(last.body).not.toContain(secret);
});

test.concurrent('a receiver that hangs gets four requests, and holds up nobody', async () => {
  const us = await tenant();
  const { open, opened } = gate();
  const hanging = await us.subscribe({ answer: () => opened.then(() => 200) });
  const healthy = await us.subscribe();
  await Promise.all(Array.from({ length: 9 }, () => us.reach('COMPLETED', 'desk', [])));

  expect(await healthy.heard(9)).toHaveLength(9);
  await waitFor(() => hanging.received.length >= 4);
  expect(hanging.received).toHaveLength(4);
  open();
  expect(await hanging.heard(9)).toHaveLength(9);
});

test.concurrent('a Slack webhook gets a message with a link to decide', async () => {
  const us = await tenant();
  const hook = await us.subscribe({ format: 'SLACK' });
  const held = await us.reach('AWAITING_APPROVAL', 'desk', [call('pay', { to: '<!channel>' })]);

  const [{ blocks }] = await hook.heard(1);
  expect(blocks.map(({ text }) => text.text).slice(2)).toEqual([
    'Tool: pay',
    expect.stringContaining('&lt;!channel&gt;'),
    `<${PUBLIC_URL}/runs/${held.id}|Decide in Holdpoint>`,
  ]);
});

test.concurrent("no URL, secret or run's content is stored readably or shown again", async () => {
  const us = await tenant();
  const hook = await us.subscribe();
  await us.reach('COMPLETED', 'desk', [], { context: { customer: 'confidential' } });
  await hook.heard(1);

  const rows = await stack.sql(
    `SELECT h::text, d::text, encode(sealed_url || sealed_secret, 'escape')
     FROM webhooks h JOIN webhook_deliveries d ON d.webhook_id = h.id WHERE h.id = $1`,
    [hook.id],
  );
  expect(rows).toHaveLength(1);
  const visible = JSON.stringify([rows, await us.list(), stack.output()]);
  for (const text of [hook.path, hook.secret, 'confidential']) expect(visible).not.toContain(text);
  const viewer = await us.colleague('VIEWER');
  expect(dataOf(await viewer.graphql(LIST)).organization.webhooks).toEqual([]);
});

test.concurrent("an erased run's pending deliveries are dropped", async () => {
  const us = await tenant();
  const hook = await us.subscribe({ answer: () => 500 });
  await us.reach('COMPLETED', 'desk', []);
  const input = { organizationId: us.owner.organizationId, all: true };
  dataOf(await mutate(us.owner, 'eraseAgentRuns', '__typename', input));

  const [{ attempts }] = await hook.reach(1, 'DROPPED');
  expect(attempts.at(-1).error).toBe('The run was erased.');
});

test.concurrent('an update moves deliveries, a deletion ends them, and old ones go', async () => {
  const us = await tenant();
  const [hook, target] = [await us.subscribe(), await us.subscribe()];
  dataOf(await mutate(us.owner, 'deleteWebhook', 'webhookId', { webhookId: target.id }));
  const input = { webhookId: hook.id, url: receiver.url + target.path };
  dataOf(await mutate(us.owner, 'updateWebhook', '__typename', input));
  await us.reach('COMPLETED', 'desk', []);

  await hook.reach(1, 'DELIVERED');
  const changes = await stack.sql(
    `SELECT body::json #>> '{change,type}' AS type FROM audit_changes
     WHERE organization_id = $1 ORDER BY number`,
    [us.owner.organizationId],
  );
  expect(typesOf(changes).slice(-3)).toEqual([
    'webhook_created',
    'webhook_deleted',
    'webhook_changed',
  ]);
  expect([hook.received.length, target.received.length]).toEqual([0, 1]);
  await stack.sql(
    `UPDATE webhook_deliveries SET created_at = now() - interval '8 days' WHERE webhook_id = $1`,
    [hook.id],
  );
  await waitFor(async () => (await hook.deliveries()).length === 0);
});

test.concurrent('bad input is refused, and so is the twenty-first webhook', async () => {
  const us = await tenant();
  const { url } = receiver;
  for (const input of [
    { url: unlisted.url },
    { url: unlisted.url.replace('127.0.0.1', 'localhost') },
    { url: url.replace('http', 'ftp') },
    { url: url.replace('//', '//user:password@') },
    { url: `${url}/${'x'.repeat(3000)}` },
    { url, events: [] },
  ]) {
    expect([input, codeOf(await us.create(input))]).toEqual([input, 'INVALID']);
  }
  const answers = await Promise.all(Array.from({ length: 22 }, () => us.create({ url })));
  expect(answers.map(codeOf).filter((code) => code !== 'OK')).toEqual(['INVALID', 'INVALID']);
});

describe('with the stack to itself', () => {
  test('the commit itself wakes a worker, with no help from the sweep', async () => {
    const us = await tenant();
    const hook = await us.subscribe();
    const holder = new Client(stack.databaseUrl);
    await holder.connect();
    try {
      await holder.query(STALL_SWEEP);
      await waitFor(async () => (await holder.query(STALLED)).rowCount);
      const promptly = (count) =>
        waitFor(() => hook.received.length >= count, { timeoutMs: 20_000 });
      const held = await us.reach('AWAITING_APPROVAL', 'board', [pay()]);
      await promptly(1);
      await hook.reach(1, 'DELIVERED');
      await us.approve(held);
      await promptly(2);
      expect(typesOf(await hook.heard(2))).toEqual(['approval.requested', 'approval.decided']);
    } finally {
      await holder.end();
    }
  });

  test('a delivery outlives its worker and Redis, and the guard holds when dialling', async () => {
    const us = await tenant();
    const hook = await us.subscribe({ answer: (count) => (count === 1 ? gate().opened : 200) });
    await us.reach('COMPLETED', 'desk', []);
    await waitFor(() => hook.received.length === 1);
    const [worker] = stack.workers;
    worker.kill('SIGKILL');
    await worker.exited;
    await stack.redis.restartEmpty();
    const hurry = () =>
      stack.sql('UPDATE webhook_deliveries SET due_at = now() WHERE webhook_id = $1', [hook.id]);

    await hurry();
    const strict = await stack.startWorker({ HOLDPOINT_ALLOW_HOSTS: '' });
    const { error } = await waitFor(async () => (await hook.deliveries())[0].attempts[0]);
    expect(error).toContain('HOLDPOINT_ALLOW_HOSTS');
    expect(hook.received).toHaveLength(1);
    strict.kill('SIGTERM');
    await strict.exited;

    await hurry();
    await stack.startWorker();
    const [first, again] = await hook.heard(1);
    expect(again).toEqual(first);
  });
});
