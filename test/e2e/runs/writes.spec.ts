import { said, startMcpServer } from '../../support/mcp-server';
import { breakConnection, reply } from '../../support/tool-server';
import { waitFor } from '../../support/wait-for';
import { runsOf } from '../../support/runs';
import { postGraphql } from '../../support/stack';
import { call, gate, inOrder, startStage } from './stage';

const FUNCTIONS = `
  export async function pay(args, { user }) {
    const headers = { 'x-member': user.email };
    const response = await fetch(args.url, { method: 'POST', headers, body: '{}' });
    if (response.ok) return 'paid';
    throw Object.assign(new Error('Declined.'), { name: 'ToolError', code: 'declined' });
  }`;

const OVER_100 = { when: 'args.amount > 100', by: ['group:finance'] };
const GATEWAY_ERROR = { error: { code: 'timeout', message: 'The upstream timed out.' } };

let stage, mcp, finance;

beforeAll(async () => {
  mcp = await startMcpServer(['pay'], () => ({ ...said('The ledger timed out.'), isError: true }));
  const helper = (agent) => ({ type: 'agent', agent, description: 'Hands work down' });
  stage = await startStage(
    {
      plain: { tools: { pay: {}, tick: { repeat: 'allow' } } },
      guarded: {
        tools: {
          pay: { approval: OVER_100, parameters: { properties: { amount: {} } } },
          helper: helper('guarded'),
        },
      },
      lead: { tools: { helper: helper('plain') }, rules: [{ tools: 'helper', when: 'false' }] },
      twice: { tools: { pay: { approval: { by: ['group:finance'], quorum: 2 } } } },
      coded: { tools: { pay: { type: 'function', module: 'pay.mjs' } } },
      served: { tools: { bank: { type: 'mcp', url: mcp.url } } },
    },
    { agents: { 'pay.mjs': FUNCTIONS } },
  );
  finance = runsOf(await stage.stack.addMember({ role: 'MEMBER', groups: ['finance'] }));
});
afterAll(() => Promise.all([stage?.stop(), mcp?.close()]));

const pay = (amount: number) => call('pay', { amount });
const steps = (...calls) => inOrder(...calls.map((each) => ({ calls: [each].flat() })));
/** Every run, a fork or a retry too, asks for the calls that its message lists. */
const obey = ({ userMessage, step }) => {
  const calls = JSON.parse(userMessage)[step];
  return calls ? { calls } : { text: 'Done.' };
};
const kindsOf = ({ pendingApprovals }) => pendingApprovals.map(({ kind }) => kind);
const deny = ({ pendingApprovals }) =>
  pendingApprovals.map(({ toolCallId }) => ({ toolCallId, approved: false }));

describe('a model that calls again', () => {
  test.concurrent("is stopped after a function's fetch broke", async () => {
    const again = call('pay', { url: `${stage.toolsUrl}/pay` });
    const scene = await stage.scene(steps(again, again), breakConnection);

    const run = await scene.reach('AWAITING_APPROVAL', 'coded');

    expect([kindsOf(run), scene.calls().length]).toEqual([['IN_DOUBT'], 1]);
    expect(scene.results()[0]).toContain('may or may not have taken effect');
  });

  test.concurrent.each([500, 504])("is stopped after a gateway's typed %d", async (status) => {
    const scene = await stage.scene(steps(pay(5), pay(5)), () => reply(status, GATEWAY_ERROR));

    const run = await scene.reach('AWAITING_APPROVAL', 'plain');

    expect([kindsOf(run), scene.calls().length]).toEqual([['IN_DOUBT'], 1]);
    expect(run.pendingApprovals[0].reason).toContain('The upstream timed out.');
  });

  test.concurrent('is stopped after an MCP error result', async () => {
    const again = call('bank__pay', { amount: 5 });
    const scene = await stage.scene(steps(again, again));

    const run = await scene.reach('AWAITING_APPROVAL', 'served');

    expect([kindsOf(run), mcp.calls.length]).toEqual([['IN_DOUBT'], 1]);
  });

  test.concurrent('is stopped after a guarded write succeeded', async () => {
    const scene = await stage.scene(steps(pay(5), pay(5)));

    const run = await scene.reach('AWAITING_APPROVAL', 'guarded');
    expect([kindsOf(run), scene.calls().length]).toEqual([['REPEAT'], 1]);

    await finance.approve(run);
    await scene.until(run.id, 'COMPLETED');
    expect(scene.calls()).toHaveLength(2);
  });

  test.concurrent.each([
    ['a 4xx', 'guarded', 422],
    ['a typed 503', 'guarded', 503],
    ['a ToolError', 'coded', 402],
    ['an unguarded success', 'plain', 200],
  ])('troubles nobody after %s', async (_, agent, status) => {
    const again = call('pay', { amount: 5, url: `${stage.toolsUrl}/pay` });
    const scene = await stage.scene(steps(again, again), () => reply(status, GATEWAY_ERROR));

    await scene.reach('COMPLETED', agent);

    expect(scene.calls()).toHaveLength(2);
  });
});

test.concurrent(
  'identical writes in one step are sent once, unless the tool allows repeats',
  async () => {
    const scene = await stage.scene(steps([pay(5), pay(5), call('tick'), call('tick')]));

    await scene.reach('COMPLETED', 'plain');

    expect(
      scene
        .calls()
        .map(({ path }) => path.slice(7))
        .sort(),
    ).toEqual(['pay', 'tick', 'tick']);
    expect(scene.results()[1]).toContain('not sent');
  },
);

describe('forks', () => {
  test.concurrent('one at step 0 of a run that paid is held, and so is a fork of it', async () => {
    const scene = await stage.scene(obey);
    const { id } = await scene.start('plain', JSON.stringify([[pay(5)]]));
    await scene.until(id, 'COMPLETED');

    const fork = await scene.until((await scene.fork(id, 0)).id, 'AWAITING_APPROVAL');
    const further = await scene.until((await scene.fork(fork.id, 0)).id, 'AWAITING_APPROVAL');

    expect([kindsOf(fork), kindsOf(further), scene.calls().length]).toEqual([
      ['REPEAT'],
      ['REPEAT'],
      1,
    ]);
    await scene.approve(fork);
    await scene.until(fork.id, 'COMPLETED');
    expect(scene.calls()).toHaveLength(2);
  });

  test.concurrent('a retried original knows what its fork paid', async () => {
    let isDown = true;
    const scene = await stage.scene((request) => (isDown ? { status: 400 } : obey(request)));
    const { id } = await scene.start('plain', JSON.stringify([[pay(5)]]));
    await scene.until(id, 'FAILED');
    isDown = false;
    await scene.until((await scene.fork(id, 0)).id, 'COMPLETED');

    await scene.retry(id);

    const run = await scene.until(id, 'AWAITING_APPROVAL');
    expect([kindsOf(run), scene.calls().length]).toEqual([['REPEAT'], 1]);
  });

  test.concurrent('of an original and its forks that ask at once, one pays', async () => {
    const { open, opened } = gate();
    const scene = await stage.scene((request) => ({ ...obey(request), stall: opened }));
    const { id } = await scene.start('plain', JSON.stringify([[pay(5)]]));
    await waitFor(() => scene.requests().length === 1);
    const forks = await Promise.all([1, 2, 3, 4].map(() => scene.fork(id, 0)));
    await waitFor(() => scene.requests().length === 5);

    open();

    const ids = [id, ...forks.map((fork) => fork.id)];
    const statuses = async () =>
      (await Promise.all(ids.map(scene.get))).map(({ status }) => status);
    await waitFor(async () => (await statuses()).every((status) => /^[AC]/.test(status)));
    expect(scene.calls()).toHaveLength(1);
    expect((await statuses()).filter((status) => status === 'COMPLETED')).toHaveLength(1);
  });

  test.concurrent('an unguarded write from before the fork point repeats freely', async () => {
    const scene = await stage.scene(obey);
    const message = JSON.stringify([[pay(5)]]);
    const { id } = await scene.start('plain', message);
    await scene.until(id, 'COMPLETED');

    await scene.until((await scene.fork(id, 2, { message })).id, 'COMPLETED');

    expect(scene.calls()).toHaveLength(2);
  });
});

describe('sub-agents', () => {
  const delegate = (note: string, ...own) =>
    call('helper', { input: `${JSON.stringify(own)}${note}` });

  test.concurrent('of those that make one guarded payment side by side, one pays', async () => {
    const scene = await stage.scene(obey);
    const children = [' ', '  ', '   '].map((note) => delegate(note, [pay(5)]));
    const { id } = await scene.start('guarded', JSON.stringify([children]));

    await waitFor(async () => kindsOf(await scene.get(id)).join() === 'REPEAT,REPEAT');

    expect(scene.calls()).toHaveLength(1);
  });

  test.concurrent.each([
    ['a child knows what its parent paid', [[pay(5)], [delegate('', [pay(5)])]]],
    ['a parent knows what its child paid', [[delegate('', [pay(5)])], [pay(5)]]],
  ])('%s', async (_, calls) => {
    const scene = await stage.scene(obey);
    const { id } = await scene.start('guarded', JSON.stringify(calls));

    const run = await scene.until(id, 'AWAITING_APPROVAL');

    expect([kindsOf(run), scene.calls().length]).toEqual([['REPEAT'], 1]);
  });

  test.concurrent(
    "a child's unsure write holds the next call of a guarded sub-agent, and no more",
    async () => {
      const scene = await stage.scene(obey, ({ body }) =>
        body.amount === 1 ? reply(504, GATEWAY_ERROR) : 'ok',
      );
      const calls = [1, 2, 3].map((amount) => [delegate('', [pay(amount)])]);
      const { id } = await scene.start('lead', JSON.stringify(calls));

      const run = await scene.until(id, 'AWAITING_APPROVAL');
      expect([kindsOf(run), scene.calls().length]).toEqual([['IN_DOUBT'], 1]);

      await scene.approve(run);
      await scene.until(id, 'COMPLETED');
      expect(scene.calls()).toHaveLength(3);
    },
  );

  test.concurrent('a denial binds the sub-agents that come after it', async () => {
    const scene = await stage.scene(obey);
    const { id } = await scene.start(
      'guarded',
      JSON.stringify([[pay(190)], [delegate('', [pay(94)])]]),
    );

    await finance.decide(id, deny(await scene.until(id, 'AWAITING_APPROVAL')));

    await waitFor(async () => (await scene.get(id)).pendingApprovals[0]?.arguments.amount === 94);
    expect(scene.calls()).toEqual([]);
  });
});

test.concurrent('after finance denies 190, it is asked about 94 and 96', async () => {
  const scene = await stage.scene(steps(pay(190), [pay(94), pay(96)]));
  const { id, ...denied } = await scene.reach('AWAITING_APPROVAL', 'guarded');

  await finance.decide(id, deny(denied));

  const run = await scene.until(id, 'AWAITING_APPROVAL');
  expect([kindsOf(run), scene.calls()]).toEqual([['TOOL_CALL', 'TOOL_CALL'], []]);
  await expect(scene.approve(run)).rejects.toMatchObject({ code: 'FORBIDDEN' });
});

test.concurrent(
  'finance, and not the payee, settles the doubt of an automatic refund',
  async () => {
    const scene = await stage.scene(steps(pay(5)), breakConnection);
    const run = await scene.reach('AWAITING_APPROVAL', 'guarded');
    await expect(scene.approve(run)).rejects.toMatchObject({ code: 'FORBIDDEN' });

    const [{ toolCallId }] = (await finance.get(run.id)).pendingApprovals;
    await finance.decide(run.id, [{ toolCallId, approved: true, result: {} }]);

    await scene.until(run.id, 'COMPLETED');
    expect(scene.calls()).toHaveLength(1);
    expect(scene.results()).toEqual([expect.stringContaining('A person confirmed')]);
  },
);

test.concurrent('a member token and a console account of one address are one vote', async () => {
  const operator = await stage.stack.addMember({ operator: true });
  const email = 'treasurer@example.com';
  const { data } = await operator.graphql(
    'mutation ($input: CreateMemberTokenInput!) { createMemberToken(input: $input) { token } }',
    { input: { organizationExternalId: '7', userExternalId: '1', email, groups: ['finance'] } },
  );
  const { token } = data.createMemberToken;
  const withToken = runsOf({
    graphql: (...request) => postGraphql(stage.stack.url, token, ...request),
  });
  const org = 'external:7';
  const inConsole = runsOf(await stage.stack.addMember({ org, email, groups: ['finance'] }));
  const scene = await stage.scene(steps(pay(5)), undefined, { org });
  const run = await scene.reach('AWAITING_APPROVAL', 'twice');

  await withToken.approve(run);

  await expect(inConsole.approve(run)).rejects.toMatchObject({ code: 'CONFLICT' });
  expect([(await scene.get(run.id)).status, scene.calls()]).toEqual(['AWAITING_APPROVAL', []]);
});
