import { Client } from 'pg';
import { waitFor } from '../../support/wait-for';
import { call, gate, race, startStage } from './stage';

const LEVELS = 7;

const HOOKS = `
  const mark = () => 'pid' + process.pid;
  export const modifyInput = ({ instructions }) => ({ instructions: instructions + ' ' + mark() });
  export const beforeToolCall = ({ args }) => ({ args: { ...args, mark: mark() } });
  export const afterToolCall = ({ result }) => ({ result: result + ' ' + mark() });`;

const ASK_ON_INPUT = {
  path: 'omnigent.policies.function.make_fixed_action_callable',
  arguments: { action: 'ask', on_phases: ['request'] },
};

const TOOLS = { pay: { approval: 'required' }, look: { effect: 'read' } };

/** level0 may call level1, which may call level2, and so on. */
const levels = Array.from({ length: LEVELS }, (_, level) => {
  const delegate = { type: 'agent', agent: `level${level + 1}`, description: 'Hands work down' };
  const tools = level + 1 < LEVELS ? { ...TOOLS, delegate } : TOOLS;
  return [`level${level}`, { tools, executor: { price: { input: 1000, output: 2000 } } }];
});

let stage: Awaited<ReturnType<typeof startStage>>;

beforeAll(async () => {
  const agents = {
    ...Object.fromEntries(levels),
    thrifty: { tools: levels[0][1].tools, budget: { tokens: 25 } },
    hooked: { tools: TOOLS, hooks: './hooks.mjs' },
    asking: {
      tools: { ask: { type: 'human', description: 'Asks a person' } },
      policies: { admit: { type: 'function', function: ASK_ON_INPUT } },
      output: { type: 'object', required: ['results'] },
    },
  };
  stage = await startStage(agents, {
    agents: { 'hooks.mjs': HOOKS },
    env: { HOLDPOINT_LEASE_MS: '120000' },
  });
});
afterAll(() => stage?.stop());

/** A message lists the calls that the model makes. It then answers with their results. */
function obey({ userMessage, step, results }) {
  const calls = JSON.parse(userMessage);
  return step === 0 && calls.length > 0 ? { calls } : { text: JSON.stringify({ results }) };
}
const delegate = (...calls) => call('delegate', { input: JSON.stringify(calls) }, 'call_0');
const pay = (amount: number) => call('pay', { amount }, 'call_0');
const approval = ({ toolCallId }, approved = true) => [{ toolCallId, approved }];

async function begin(calls, { agent = 'level0', script = obey, tool = () => 'ok' } = {}) {
  const scene = await stage.scene(script, tool);
  const { id, conversationId } = await scene.start(agent, JSON.stringify(calls));
  const rows = () =>
    stage.stack.sql('SELECT * FROM runs WHERE conversation_id = $1 ORDER BY agent_name', [
      conversationId,
    ]);
  const statuses = async () => (await rows()).map(({ status }) => status);
  const env = { HOLDPOINT_URL: stage.stack.url, HOLDPOINT_TOKEN: scene.member.token };
  return {
    ...scene,
    id,
    conversationId,
    rows,
    statuses,
    cli: (...args: string[]) => stage.stack.cli(args, { env }),
    held: (count = 1) =>
      waitFor(async () => {
        const run = await scene.get(id);
        return run.pendingApprovals.length === count && run;
      }),
  };
}

test.concurrent(
  'the holds of two sub-agents show on the parent, and each decision reaches its own',
  async () => {
    const tree = await begin([delegate(pay(1)), delegate(pay(2))]);
    const { pendingApprovals } = await tree.held(2);
    const holdOn = (amount) => pendingApprovals.find((hold) => hold.arguments.amount === amount);
    expect((await tree.rows()).map((row) => row.worker_id)).toEqual([null, null, null]);

    await tree.decide(tree.id, [...approval(holdOn(1), false), ...approval(holdOn(2))]);
    await tree.until(tree.id, 'COMPLETED');
    expect(tree.bodies()).toEqual([{ amount: 2 }]);
    expect(tree.results()).toEqual([expect.stringContaining('declined'), '{"results":["ok"]}']);
  },
);

test.concurrent('status, usage and cost pass up a tree of three levels', async () => {
  const paying = gate();
  const tree = await begin([delegate(delegate(pay(1)))], {
    tool: () => paying.opened.then(() => 'ok'),
  });
  const held = await tree.held();
  await waitFor(async () => (await tree.statuses()).every((each) => each === 'AWAITING_APPROVAL'));

  expect(await tree.approve(held)).toMatchObject({
    status: 'SUSPENDED',
    suspension: { reason: 'CHILD_RUN' },
  });
  await waitFor(() => tree.calls().length === 1);
  expect(await tree.statuses()).toEqual(['SUSPENDED', 'SUSPENDED', 'RUNNING']);
  paying.open();
  await tree.until(tree.id, 'COMPLETED');

  const fields = 'parent { id } usage { inputTokens costUsd }';
  const { data } = await tree.member.graphql(
    `{ viewer { organization { agentRuns { totalCount edges { node { ${fields} children { ${fields} } } } } } } }`,
  );
  const usage = (steps) => ({ inputTokens: steps * 10, costUsd: expect.closeTo(steps * 0.02, 9) });
  const children = [{ parent: { id: tree.id }, usage: usage(4) }];
  expect(data.viewer.organization.agentRuns).toEqual({
    totalCount: 1,
    edges: [{ node: { parent: null, usage: usage(6), children } }],
  });

  const next = await tree.start('level0', '[]', { conversationId: tree.conversationId });
  await tree.until(next.id, 'COMPLETED');
  expect(tree.history()).toHaveLength(5);
});

test.concurrent('of racing decisions on the parent and on the child, one is taken', async () => {
  const tree = await begin([delegate(pay(1))]);
  const [hold] = (await tree.held()).pendingApprovals;
  const rows = await tree.rows();

  const { refused } = await race(10, (index) => tree.decide(rows[index % 2].id, approval(hold)));
  expect(refused).toEqual(Array(9).fill('CONFLICT'));
  await tree.until(tree.id, 'COMPLETED');
  expect(tree.calls()).toHaveLength(1);
});

test.concurrent('a cancel reaches every descendant, and closes their holds', async () => {
  const tree = await begin([delegate(delegate(pay(1))), delegate(pay(2))]);
  const { pendingApprovals } = await tree.held(2);
  await tree.cancel(tree.id);

  expect(await tree.statuses()).toEqual(Array(4).fill('CANCELLED'));
  for (const { id } of await tree.rows()) {
    await expect(tree.approve({ id, pendingApprovals })).rejects.toMatchObject({
      code: 'CONFLICT',
    });
  }
  expect(tree.calls()).toEqual([]);
});

test.concurrent('a cancelled or failed child is a result for its parent', async () => {
  const script = (request) =>
    request.userMessage === '[]'
      ? { status: 400, body: { error: { message: 'No' } } }
      : obey(request);
  const tree = await begin([delegate(pay(1)), delegate()], { script });
  await tree.held();
  await tree.cancel((await tree.rows()).findLast((row) => row.status === 'AWAITING_APPROVAL').id);

  const { toolCalls } = await tree.until(tree.id, 'COMPLETED');
  expect(toolCalls.map(({ error }) => error.code)).toEqual(['cancelled', 'invalid_request']);
  const failed = (await tree.rows()).find(({ status }) => status === 'FAILED');
  await expect(tree.retry(failed.id)).rejects.toMatchObject({ code: 'CONFLICT' });
});

test.concurrent('a call past the depth limit fails, and creates no run', async () => {
  let chain = delegate();
  for (let level = 1; level < LEVELS - 1; level += 1) chain = delegate(chain);
  const tree = await begin([chain]);

  expect((await tree.until(tree.id, 'COMPLETED')).text).toContain('too_deep');
  expect(await tree.rows()).toHaveLength(6);
});

test.concurrent(
  'children may finish, or be held, while their parent is in a slow call',
  async () => {
    const slow = gate();
    const tool = ({ path }) => (path.endsWith('look') ? slow.opened.then(() => 'seen') : 'ok');
    const tree = await begin([call('look'), delegate(), delegate(pay(1))], { tool });
    await waitFor(
      async () => (await tree.statuses()).sort().join() === 'AWAITING_APPROVAL,COMPLETED,RUNNING',
    );
    slow.open();

    await tree.approve(await tree.held());
    await tree.until(tree.id, 'COMPLETED');
    expect(tree.results()).toEqual(['seen', '{"results":[]}', '{"results":["ok"]}']);
    expect(tree.calls()).toHaveLength(2);
  },
);

test.concurrent('twenty children that finish at once wake their parent once', async () => {
  const together = gate();
  const script = (request) =>
    request.userMessage === '[]' ? together.opened.then(() => obey(request)) : obey(request);
  const tree = await begin(Array(20).fill(delegate()), { script });
  await waitFor(() => tree.requests().length === 21);
  together.open();

  expect((await tree.until(tree.id, 'COMPLETED')).usage.inputTokens).toBe(220);
  expect(tree.results()).toEqual(Array(20).fill('{"results":[]}'));
  expect(tree.requests()).toHaveLength(22);
});

test.concurrent('an altered parent fails, and does not keep its child from finishing', async () => {
  const slow = gate();
  const tree = await begin([delegate(call('look'))], { tool: () => slow.opened.then(() => 'ok') });
  await tree.until(tree.id, 'SUSPENDED');
  await stage.stack.sql("UPDATE checkpoints SET hash = sha256('x') WHERE run_id = $1", [tree.id]);
  slow.open();

  expect((await tree.until(tree.id, 'FAILED')).errorCode).toBe('record_altered');
  expect(await tree.statuses()).toEqual(['FAILED', 'COMPLETED']);
});

test.concurrent(
  'the command follows a run through its sub-agent, and says what a switch leaves out',
  async () => {
    const tree = await begin([delegate(pay(1))]);
    await tree.held();

    const approved = await tree.cli('approve', tree.id);
    expect(approved).toMatchObject({ code: 0, stdout: expect.stringContaining('ok') });
    expect(approved.stderr).toContain('$0.0800');

    const turn = ['--conversation', tree.conversationId, '--backend', 'other', '--no-wait'];
    const { stderr } = await tree.cli('run', 'level0', '[]', ...turn);
    expect(stderr).toContain('not sent 1 earlier turn');
  },
);

test.concurrent(
  'the command admits a message, answers a question and prints the output',
  async () => {
    const run = await begin([call('ask', { question: 'Which?' })], { agent: 'asking' });
    await run.held();

    const admitted = await run.cli('approve', run.id);
    expect(admitted.stderr).toMatch(/Approved the message[^]*ask asks a question[^]*--result/);
    const { stdout } = await run.cli('approve', run.id, '--result', '"Blue"');
    expect(JSON.parse(stdout)).toEqual({ results: ['Blue'] });
  },
);

describe('when the worker is killed', () => {
  const WAITING = `SELECT FROM pg_locks WHERE relation = 'checkpoints'::regclass AND NOT granted
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;
  let delegating, delegated, hooked, deadMark;

  beforeAll(async () => {
    const { stack } = stage;
    const [first] = stack.workers;
    first.kill('SIGTERM');
    await first.exited;
    const doomed = await stack.startWorker({ HOLDPOINT_LEASE_MS: '1000' });
    deadMark = `pid${doomed.pid}`;

    const [answering, killed] = [gate(), gate()];
    const tool = ({ body }) => (body.quick ? 'ok' : killed.opened.then(() => 'ok'));
    const script = (request) => answering.opened.then(() => obey(request));
    delegating = await begin([delegate()], { script });
    delegated = await begin([call('look'), delegate(call('look'))], { tool });
    const inTwoSteps = ({ step }) =>
      step < 2 ? { calls: [call('look', { quick: step === 0 })] } : { text: 'Done.' };
    hooked = await begin([], { agent: 'hooked', script: inTwoSteps, tool });
    await waitFor(
      () =>
        delegating.requests().length === 1 &&
        delegated.calls().length === 2 &&
        hooked.calls().length === 2,
    );

    // The worker dies inside the transaction that creates a child.
    const client = new Client(stack.databaseUrl);
    await client.connect();
    await client.query('BEGIN; LOCK TABLE checkpoints IN SHARE MODE');
    answering.open();
    await waitFor(async () => (await stack.sql(WAITING)).length > 0);
    doomed.kill('SIGKILL');
    await doomed.exited;
    await client.end();
    killed.open();
    await stack.startWorker();
  });

  test('during or after a delegation, the call has exactly one child', async () => {
    for (const tree of [delegating, delegated]) {
      await tree.until(tree.id, 'COMPLETED');
      expect(await tree.statuses()).toEqual(['COMPLETED', 'COMPLETED']);
    }
    expect(delegated.requests()).toHaveLength(4);
  });

  test("its hooks' changes stand on the worker that takes over", async () => {
    await hooked.until(hooked.id, 'COMPLETED');

    expect(hooked.bodies().map(({ mark }) => mark)).toEqual(Array(3).fill(deadMark));
    expect(hooked.requests().at(-1).instructions).toContain(deadMark);
    expect(hooked.results()).toEqual([`ok ${deadMark}`, expect.not.stringContaining(deadMark)]);
  });
});

test('a budget stops a whole tree, and a higher one on its root lets it finish', async () => {
  const run = await begin([delegate(delegate())], { agent: 'thrifty' });
  const stopped = () =>
    waitFor(async () => (await run.get(run.id)).suspension?.reason === 'BUDGET');
  await stopped();
  expect((await run.get(run.id)).usage).toEqual({ inputTokens: 20, outputTokens: 10 });

  expect((await run.cli('runs', 'retry', run.id, '--budget', '{"tokens":0}')).code).toBe(1);
  expect((await run.cli('runs', 'retry', run.id, '--budget', '{"tokens":500}')).code).toBe(0);
  expect(await run.statuses()).toEqual(['COMPLETED', 'COMPLETED', 'COMPLETED']);
});
