import { randomUUID } from 'node:crypto';
import { Client } from 'pg';
import { runsOf } from '../support/runs';
import { type Member, postGraphql } from '../support/stack';
import { waitFor } from '../support/wait-for';
import { codeOf, dataOf, type Desk, mutate, node, startDesk } from './api/desk';

const FIELDS = `id status nextTickAt message context lastTick { outcome reason } lastRun { id }`;
/** No real tick comes during a test. `comeDue` brings one on. */
const LEAP_DAY = '0 0 29 2 *';

/** Stops a tick between inserting its run and its commit, for as long as this session lasts. */
const STALL_TICKS = `
  CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END $$;
  CREATE TRIGGER stall AFTER UPDATE OF last_tick_at ON schedules EXECUTE FUNCTION stall();
  SELECT pg_advisory_lock(7)`;
const STALLED = `
  SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`;

let desk: Desk;

beforeAll(async () => {
  desk = await startDesk({ workers: 2 });
});
afterAll(() => desk?.stop());

async function team() {
  const org = randomUUID();
  const owner = await desk.stack.addMember({ org });
  return { owner, member: await desk.stack.addMember({ org, role: 'MEMBER' }), org };
}

const tryCreate = (member: Member, input = {}) =>
  mutate(member, 'createSchedule', 'schedule { id }', {
    organizationId: member.organizationId,
    name: 'Report',
    cron: LEAP_DAY,
    agentName: 'refunds',
    message: 'hello',
    ...input,
  });
const create = async (member: Member, input = {}) =>
  dataOf(await tryCreate(member, input)).schedule.id;
const change = async (member: Member, name: string, scheduleId: string, input = {}) =>
  dataOf(await mutate(member, name, `schedule { ${FIELDS} }`, { scheduleId, ...input })).schedule;

async function read(member: Member, id: string) {
  const query = `{ result: viewer { organization { schedules { edges { node { ${FIELDS} } } } } } }`;
  const { edges } = dataOf(await member.graphql(query)).organization.schedules;
  return edges.find(({ node }) => node.id === id).node;
}

const comeDue = (ids: string[], ago = '0') =>
  desk.stack.sql(
    `UPDATE schedules SET next_tick_at = now() - $2::interval, due_at = now() - $2::interval
     WHERE id = ANY($1) AND status = 'ACTIVE'`,
    [ids, ago],
  );
const dueAmong = (ids: string[]) =>
  desk.stack.sql(
    `SELECT FROM schedules WHERE id = ANY($1) AND next_tick_at < now() + interval '1s'`,
    [ids],
  );
const settled = (...ids: string[]) => waitFor(async () => (await dueAmong(ids)).length === 0);
const tick = (...ids: string[]) => comeDue(ids).then(() => settled(...ids));
const runsFrom = (id: string) => desk.stack.sql('SELECT id FROM runs WHERE schedule_id = $1', [id]);

async function whileSessionRuns(statement: string, during: () => Promise<void>) {
  const session = new Client(desk.stack.databaseUrl);
  await session.connect();
  await session
    .query(statement)
    .then(during)
    .finally(() => session.end());
}
const claimsOf = async (id: string) =>
  (await desk.stack.sql('SELECT epoch FROM schedules WHERE id = $1', [id]))[0].epoch;

test('a tick starts a run as the member, with the message and context', async () => {
  const { member } = await team();
  const id = await create(member, { context: { shop: 7 }, timeZone: 'Asia/Tokyo' });
  await tick(id);
  const { lastRun, lastTick, nextTickAt } = await read(member, id);
  expect(lastTick).toEqual({ outcome: 'STARTED', reason: null });
  expect(nextTickAt).toMatch(/-02-28T15:00:00.000Z$/);
  await runsOf(member).until(lastRun.id, 'COMPLETED');
  const fields = '... on AgentRun { context startedBy { id } schedule { id } }';
  expect(await node(member, lastRun.id, fields)).toEqual({
    context: { shop: 7 },
    startedBy: { id: member.userId },
    schedule: { id },
  });
});

test('a worker whose claim ran out starts no second run', async () => {
  const { owner } = await team();
  const { organizationId } = owner;
  await mutate(owner, 'publishAgent', 'warnings', { organizationId, source: 'name: own' });
  const id = await create(owner, { agentName: 'own', overlap: 'ALLOW' });
  const [slow, other] = desk.stack.workers;
  other.kill('SIGSTOP');
  // It is frozen after its claim, while it waits to read the agent.
  await whileSessionRuns('BEGIN; LOCK agents', async () => {
    await comeDue([id]);
    await waitFor(async () => (await claimsOf(id)) === 1);
    slow.kill('SIGSTOP');
  });
  await comeDue([id]);
  other.kill('SIGCONT');
  await settled(id);

  other.kill('SIGSTOP');
  slow.kill('SIGCONT');
  // It takes another tick only when it is done with the first.
  await tick(await create(owner));
  other.kill('SIGCONT');
  expect(await runsFrom(id)).toHaveLength(1);
});

test('many schedules each start one run, and a broken one holds up none', async () => {
  const { member } = await team();
  const ids = await Promise.all(
    Array.from({ length: 25 }, () => create(member, { overlap: 'ALLOW' })),
  );
  const [broken, ...others] = ids;
  await desk.stack.sql(`UPDATE schedules SET time_zone = 'Nowhere' WHERE id = $1`, [broken]);
  await comeDue([broken], '1 hour');
  await tick(...others);
  const counts = [];
  for (const id of ids) counts.push((await runsFrom(id)).length);
  expect(counts).toEqual([0, ...others.map(() => 1)]);
  await mutate(member, 'deleteSchedule', 'scheduleId', { scheduleId: broken });
});

test('while a run is held, SKIP starts no other and ALLOW does', async () => {
  const { member } = await team();
  const skipping = await create(member, { message: 'hold' });
  const allowing = await create(member, { message: 'hold', overlap: 'ALLOW' });
  await tick(skipping, allowing);
  await tick(skipping, allowing);
  const { lastTick, lastRun } = await read(member, skipping);
  expect(lastTick.outcome).toBe('SKIPPED');
  expect(await runsFrom(skipping)).toEqual([lastRun]);
  expect(await runsFrom(allowing)).toHaveLength(2);

  await mutate(member, 'cancelAgentRun', '__typename', { agentRunId: lastRun.id });
  await runsOf(member).until(lastRun.id, 'CANCELLED');
  await tick(skipping);
  expect(await runsFrom(skipping)).toHaveLength(2);
});

test("a tick has its member's present rights, and says why it started nothing", async () => {
  const { owner, member: demoted, org } = await team();
  const { organizationId } = owner;
  const removed = await desk.stack.addMember({ org, role: 'MEMBER' });
  await mutate(owner, 'publishAgent', 'warnings', { organizationId, source: 'name: own' });
  const ids = [
    await create(demoted),
    await create(removed),
    await create(owner, { agentName: 'own' }),
  ];
  const setRole = (role: string) =>
    mutate(owner, 'updateMember', '__typename', { organizationId, userId: demoted.userId, role });
  await setRole('VIEWER');
  await mutate(owner, 'removeMember', '__typename', { organizationId, userId: removed.userId });
  await desk.stack.addMember({ org, role: 'MEMBER', email: removed.email });
  await mutate(owner, 'deleteAgent', '__typename', { organizationId, name: 'own' });
  await tick(...ids);

  const refused = (status: string, words: string) => ({
    status,
    lastRun: null,
    lastTick: { outcome: 'REFUSED', reason: expect.stringContaining(words) },
  });
  expect(await Promise.all(ids.map((id) => read(owner, id)))).toMatchObject([
    refused('STOPPED', 'role'),
    refused('STOPPED', 'removed'),
    refused('ACTIVE', 'no agent "own"'),
  ]);
  await setRole('MEMBER');
  await change(demoted, 'resumeSchedule', ids[0]);
  await tick(ids[0]);
  expect(await runsFrom(ids[0])).toHaveLength(1);
});

test('a member token can neither make, change nor see a schedule', async () => {
  const operator = await desk.stack.addMember({ operator: true });
  const input = {
    organizationExternalId: 'shop',
    userExternalId: 'clerk',
    email: 'clerk@example.com',
    agents: ['refunds'],
  };
  const issued = dataOf(
    await mutate(operator, 'createMemberToken', 'token organizationId userId', input),
  );
  const graphql = (query: string, variables?: object) =>
    postGraphql(desk.stack.url, issued.token, query, variables);
  const scheduleId = await create(operator);
  await desk.stack.sql('UPDATE schedules SET organization_id = $2, user_id = $3 WHERE id = $1', [
    scheduleId,
    issued.organizationId,
    issued.userId,
  ]);
  const answers = [
    await tryCreate({ ...issued, graphql }),
    await graphql('{ viewer { organization { schedules { totalCount } } } }'),
  ];
  for (const verb of ['update', 'pause', 'resume', 'delete']) {
    answers.push(await mutate({ graphql }, `${verb}Schedule`, '__typename', { scheduleId }));
  }
  expect(answers.map(codeOf)).toEqual(Array(6).fill('FORBIDDEN'));
});

test('an update keeps what it leaves out, and a pause leaves no tick', async () => {
  const { member } = await team();
  const id = await create(member, { context: { shop: 7 } });
  expect(await change(member, 'updateSchedule', id, { cron: '30 6 29 2 *' })).toMatchObject({
    nextTickAt: expect.stringContaining('-02-29T06:30'),
    context: { shop: 7 },
  });
  await change(member, 'pauseSchedule', id);
  expect(
    await change(member, 'updateSchedule', id, { cron: LEAP_DAY, context: null }),
  ).toMatchObject({ status: 'PAUSED', nextTickAt: null, context: null, message: 'hello' });
});

test('what could never run is refused when it is saved', async () => {
  const { member } = await team();
  const faults = [
    { cron: 'daily' },
    { timeZone: 'Mars' },
    { name: ' ' },
    { message: '' },
    { message: '\0' },
    { context: [1] },
    { backend: 'none' },
  ];
  for (const fault of faults) {
    expect([fault, codeOf(await tryCreate(member, fault))]).toEqual([fault, 'INVALID']);
  }
  expect(codeOf(await tryCreate(member, { agentName: 'none' }))).toBe('NOT_FOUND');
});

test('workers die in mid-tick, miss more ticks, and Redis is emptied: one catch-up run, and it goes on', async () => {
  const { member } = await team();
  const id = await create(member, { overlap: 'ALLOW' });
  await desk.idle();
  await whileSessionRuns(STALL_TICKS, async () => {
    await comeDue([id]);
    await waitFor(async () => (await desk.stack.sql(STALLED)).length > 0);
    for (const worker of desk.stack.workers) worker.kill('SIGKILL');
    await waitFor(() => desk.stack.workers.length === 0);
  });
  await comeDue([id], '20 years');
  await desk.stack.redis.restartEmpty();
  expect(await runsFrom(id)).toEqual([]);

  await desk.stack.startWorker();
  await settled(id);
  const { lastRun } = await read(member, id);
  await runsOf(member).until(lastRun.id, 'COMPLETED');
  expect(await runsFrom(id)).toEqual([lastRun]);
  await tick(id);
  expect(await runsFrom(id)).toHaveLength(2);
});
