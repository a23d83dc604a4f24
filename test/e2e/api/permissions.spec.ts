import { randomUUID } from 'node:crypto';
import { overSocket, streamEvents, subscribeToEvents } from '../../support/event-readers';
import { type Member, postGraphql } from '../../support/stack';
import { waitFor } from '../../support/wait-for';
import { codeOf, dataOf, type Desk, mutate, node, startDesk, UNKNOWN_ID } from './desk';

/** What is acted on belongs to `requester`. `member` is a colleague, `foreigner` another tenant's owner. */
const CALLERS = [
  'owner',
  'admin',
  'requester',
  'member',
  'viewer',
  'operator',
  'foreigner',
] as const;
type Caller = (typeof CALLERS)[number];

let desk: Desk;
let people: Record<Caller, Member>;
let organizationId: string;

beforeAll(async () => {
  desk = await startDesk({ env: { HOLDPOINT_ALLOW_HOSTS: '127.0.0.1' } });
  const add = desk.stack.addMember;
  people = {
    owner: await add({ role: 'OWNER' }),
    admin: await add({ role: 'ADMIN' }),
    requester: await add({ role: 'MEMBER' }),
    member: await add({ role: 'MEMBER' }),
    viewer: await add({ role: 'VIEWER' }),
    operator: await add({ role: 'MEMBER', operator: true }),
    foreigner: await add({ role: 'OWNER', org: 'Elsewhere' }),
  };
  organizationId = people.owner.organizationId;
});
afterAll(() => desk.stop());

const INSIDERS = CALLERS.filter((caller) => caller !== 'foreigner');
const MANAGERS: Caller[] = ['owner', 'admin'];
const RUN_ACTORS: Caller[] = [...MANAGERS, 'requester'];
const READERS: Caller[] = [...RUN_ACTORS, 'viewer'];

const newMember = async () => ({
  organizationId,
  userId: (await desk.stack.addMember({ role: 'MEMBER' })).userId,
});
const invitationInput = () => ({
  organizationId,
  email: `${randomUUID()}@example.com`,
  role: 'ADMIN',
});
const newInvitation = async () => ({
  invitationId: dataOf(
    await mutate(people.owner, 'createInvitation', 'invitation { id }', invitationInput()),
  ).invitation.id,
});
const newToken = async () =>
  dataOf(
    await mutate(people.requester, 'createToken', 'token { id }', { organizationId, name: 'test' }),
  ).token.id;
const newRun = async (message: string) => ({
  agentRunId: (await desk.run(people.requester, message)).id,
});
const newConversation = async () => {
  const { agentRunId } = await newRun('hello');
  return (await node(people.requester, agentRunId, '... on AgentRun { conversationId }'))
    .conversationId;
};
const newAgent = async () => {
  await mutate(people.owner, 'publishAgent', 'warnings', {
    organizationId,
    source: 'name: unused',
  });
  return { organizationId, name: 'unused' };
};
const secretKey = () => ({ organizationId, scope: 'ORGANIZATION', name: 'TOKEN' });
const newSecret = async () => {
  await mutate(people.owner, 'setSecret', 'name', { ...secretKey(), value: 'value' });
  return secretKey();
};
const webhookInput = () => ({ organizationId, url: `${desk.toolsUrl}/hook` });
const newWebhook = async () => ({
  webhookId: dataOf(await mutate(people.owner, 'createWebhook', 'webhook { id }', webhookInput()))
    .webhook.id,
});
const scheduleInput = () => ({
  organizationId,
  name: 'Leap day',
  cron: '0 0 29 2 *',
  agentName: 'refunds',
  message: 'hello',
});
const newSchedule = async () => ({
  scheduleId: dataOf(
    await mutate(people.requester, 'createSchedule', 'schedule { id }', scheduleInput()),
  ).schedule.id,
});

/** Who may, and how to make a fresh, valid input. */
const MUTATIONS: Record<string, [allowed: Caller[], input: () => object | Promise<object>]> = {
  startAgentRun: [
    INSIDERS.filter((caller) => caller !== 'viewer'),
    () => ({ organizationId, agentName: 'refunds', message: 'hello' }),
  ],
  submitAgentRunApproval: [
    RUN_ACTORS,
    async () => {
      const run = await desk.run(people.requester, 'hold');
      return { agentRunId: run.id, decisions: [{ ...run.pendingApprovals[0], approved: true }] };
    },
  ],
  sendMessage: [
    ['requester'],
    async () => ({ conversationId: await newConversation(), message: 'hello' }),
  ],
  forkAgentRun: [['requester'], async () => ({ ...(await newRun('hello')), afterStep: 0 })],
  cancelAgentRun: [RUN_ACTORS, () => newRun('hold')],
  retryAgentRun: [RUN_ACTORS, () => newRun('fail')],
  addMember: [
    MANAGERS,
    () => ({ organizationId, email: `${randomUUID()}@example.com`, role: 'ADMIN' }),
  ],
  createInvitation: [MANAGERS, invitationInput],
  revokeInvitation: [MANAGERS, newInvitation],
  updateMember: [MANAGERS, async () => ({ ...(await newMember()), role: 'VIEWER' })],
  removeMember: [MANAGERS, newMember],
  createToken: [INSIDERS, () => ({ organizationId, name: 'test' })],
  revokeToken: [RUN_ACTORS, async () => ({ tokenId: await newToken() })],
  publishAgent: [MANAGERS, () => ({ organizationId, source: 'name: uploaded' })],
  deleteAgent: [MANAGERS, newAgent],
  // No run is of this agent, so its pause holds up no other test.
  pauseAgents: [MANAGERS, async () => ({ organizationId, agentName: (await newAgent()).name })],
  resumeAgents: [MANAGERS, () => ({ organizationId })],
  pauseAgentsEverywhere: [['operator'], async () => ({ agentName: (await newAgent()).name })],
  resumeAgentsEverywhere: [['operator'], () => ({})],
  setSecret: [MANAGERS, () => ({ ...secretKey(), value: 'value' })],
  deleteSecret: [MANAGERS, newSecret],
  eraseAgentRuns: [MANAGERS, () => ({ organizationId, filter: { agentName: 'none' } })],
  setRetention: [MANAGERS, () => ({ organizationId, days: 30 })],
  createWebhook: [MANAGERS, webhookInput],
  updateWebhook: [MANAGERS, async () => ({ ...(await newWebhook()), format: 'SLACK' })],
  rotateWebhookSecret: [MANAGERS, newWebhook],
  deleteWebhook: [MANAGERS, newWebhook],
  createSchedule: [INSIDERS.filter((caller) => caller !== 'viewer'), scheduleInput],
  updateSchedule: [['requester'], async () => ({ ...(await newSchedule()), message: 'other' })],
  pauseSchedule: [RUN_ACTORS, newSchedule],
  resumeSchedule: [['requester'], newSchedule],
  deleteSchedule: [RUN_ACTORS, newSchedule],
  setOrganizationRules: [MANAGERS, () => ({ organizationId, rules: [] })],
  createMemberToken: [
    ['operator'],
    () => ({ organizationExternalId: 'shop', userExternalId: '1', email: 'user@example.com' }),
  ],
  createOrganization: [['operator'], () => ({ name: randomUUID() })],
  setOrganizationLimits: [['operator'], () => ({ organizationId, maxMonthlyCostUsd: null })],
  renameOrganization: [['operator'], () => ({ organizationId, name: 'Example' })],
};

const memberId = async () =>
  (await desk.stack.sql('SELECT id FROM members WHERE user_id = $1', [people.requester.userId]))[0]
    .id;
const agentId = async () =>
  (await people.owner.graphql('{ viewer { organization { agents { id } } } }')).data.viewer
    .organization.agents[0].id;

/** Who sees one, how to get its id, and the field of Organization that lists it. */
const NODES: Record<
  string,
  [allowed: readonly Caller[], id: () => string | Promise<string>, list?: string]
> = {
  Organization: [INSIDERS, () => organizationId],
  AgentRun: [READERS, async () => (await newRun('hello')).agentRunId, 'agentRuns'],
  Conversation: [READERS, newConversation, 'conversations'],
  // An operator's agents are offered to every organization.
  Agent: [CALLERS, agentId, 'agents'],
  User: [READERS, () => people.requester.userId],
  Member: [READERS, memberId, 'members'],
  Token: [RUN_ACTORS, newToken, 'tokens'],
};

async function namesIn(type: string, part: 'fields' | 'possibleTypes') {
  const answer = await people.viewer.graphql(
    `{ result: __type(name: "${type}") { ${part} { name } } }`,
  );
  const members = dataOf(answer)[part];
  return members.map(({ name }: { name: string }) => name).sort();
}

test('every query, mutation, node type and list has its row here', async () => {
  const lists = Object.values(NODES).flatMap(([, , list]) => list ?? []);
  expect(await namesIn('Query', 'fields')).toEqual([
    'backlog',
    'checkAgent',
    'nextTicks',
    'node',
    'overview',
    'pausedQueues',
    'previewRules',
    'viewer',
    'workers',
  ]);
  expect(await namesIn('Mutation', 'fields')).toEqual(Object.keys(MUTATIONS).sort());
  expect(await namesIn('Node', 'possibleTypes')).toEqual(Object.keys(NODES).sort());
  expect(await namesIn('Organization', 'fields')).toEqual(
    [
      'id',
      'name',
      'backends',
      'invitations',
      'isMonthlyCostPartial',
      'limits',
      'monthlyCostUsd',
      'pauses',
      'retentionDays',
      'retentionVersion',
      'rules',
      'rulesVersion',
      'schedules',
      'secrets',
      'webhook',
      'webhooks',
      ...lists,
    ].sort(),
  );
  expect(await namesIn('Subscription', 'fields')).toEqual(['agentRunChanged', 'agentRunEvents']);
});

test("a run's events reach only those who may see it, by subscription and by SSE", async () => {
  const { agentRunId } = await newRun('hello');
  for (const caller of CALLERS) {
    const { token } = people[caller];
    const subscribed = await subscribeToEvents(desk.stack.url, token, agentRunId).ended;
    const streamed = await streamEvents(desk.stack.url, token, agentRunId).ended;
    const expected = READERS.includes(caller) ? 'complete' : 'NOT_FOUND';
    expect([caller, subscribed, streamed]).toEqual([caller, expected, expected]);
  }
});

test('an export goes only to those who may see the run, or the whole organization', async () => {
  const { agentRunId } = await newRun('hello');
  const routes: [string, readonly Caller[], number][] = [
    ['keys', CALLERS, 403],
    [`runs/${agentRunId}`, READERS, 404],
    ['period?since=2020-01-01', [...MANAGERS, 'viewer', 'foreigner'], 403],
  ];
  for (const [route, allowed, refusal] of routes) {
    for (const caller of CALLERS) {
      const headers = { authorization: `Bearer ${people[caller].token}` };
      const response = await fetch(`${desk.stack.url}/audit/${route}`, { headers });
      const showsRun = (await response.text()).includes(agentRunId);
      const isAllowed = allowed.includes(caller);
      expect([route, caller, response.status, showsRun]).toEqual([
        route,
        caller,
        isAllowed ? 200 : refusal,
        isAllowed && route !== 'keys' && caller !== 'foreigner',
      ]);
    }
  }
});

test('agentRunChanged tells of a run only those who may see it', async () => {
  const query = `subscription { agentRunChanged(organizationId: "${organizationId}") { id } }`;
  const watch = (caller: Caller) => overSocket(desk.stack.url, people[caller].token, query);
  expect(await watch('foreigner').ended).toBe('FORBIDDEN');
  const watchers = INSIDERS.map((caller) => ({ caller, ...watch(caller) }));
  // Everyone but the viewer hears of a run of their own, which shows how far they have listened.
  const hearOwnRuns = async () => {
    for (const { caller, items } of watchers) {
      await waitFor(async () => {
        const { id } = await desk.run(people[caller === 'viewer' ? 'owner' : caller], 'hello');
        return items.some((run) => run.id === id);
      });
    }
  };
  await hearOwnRuns();
  const { agentRunId } = await newRun('hello');
  await hearOwnRuns();
  for (const { caller, items, close } of watchers) {
    close();
    const wasTold = items.some(({ id }) => id === agentRunId);
    expect([caller, wasTold]).toEqual([caller, READERS.includes(caller)]);
  }
});

describe.each(Object.entries(MUTATIONS))('%s', (name, [allowed, makeInput]) => {
  test('is refused to everyone else, and then changes nothing', async () => {
    const input = await makeInput();
    await desk.idle();
    const before = await desk.snapshot();
    for (const caller of CALLERS.filter((caller) => !allowed.includes(caller))) {
      const answer = await mutate(people[caller], name, '__typename', input);
      expect([caller, codeOf(answer)]).toEqual([caller, 'FORBIDDEN']);
    }
    const stranger = {
      graphql: (query: string, variables?: object) =>
        postGraphql(desk.stack.url, 'none', query, variables),
    };
    expect(codeOf(await mutate(stranger, name, '__typename', input))).toBe('UNAUTHENTICATED');
    expect(await desk.snapshot()).toEqual(before);
  });

  test.each(allowed)('is open to the %s', async (caller) => {
    const answer = await mutate(people[caller], name, '__typename', await makeInput());
    expect(answer.errors).toBeUndefined();
  });
});

test('every id that a mutation takes is forbidden when unknown, and invalid when malformed', async () => {
  for (const [name, [[caller = 'owner'], makeInput]] of Object.entries(MUTATIONS)) {
    const input = await makeInput();
    for (const key of Object.keys(input).filter((key) => /(?<!External)Id$/.test(key))) {
      const send = async (id: string) =>
        codeOf(await mutate(people[caller], name, '__typename', { ...input, [key]: id }));
      expect([name, key, await send(UNKNOWN_ID)]).toEqual([name, key, 'FORBIDDEN']);
      expect([name, key, await send('not-an-id')]).toEqual([name, key, 'INVALID']);
    }
  }
});

test.each(Object.entries(NODES))(
  'a node of type %s shows only to those who may see it',
  async (type, [allowed, makeId, list]) => {
    const id = await makeId();
    for (const caller of CALLERS) {
      const found = await node(people[caller], id, 'id __typename');
      expect([caller, found]).toEqual([
        caller,
        allowed.includes(caller) ? { id, __typename: type } : null,
      ]);
      if (!list) continue;
      const selection = list === 'agents' ? 'id' : 'edges { node { id } }';
      const listed = dataOf(
        await people[caller].graphql(
          `{ result: viewer { organization { ${list} { ${selection} } } } }`,
        ),
      );
      expect([caller, JSON.stringify(listed).includes(id)]).toEqual([
        caller,
        allowed.includes(caller),
      ]);
    }
  },
);

test('a schedule is listed only to those who may see its runs', async () => {
  const { scheduleId } = await newSchedule();
  const query = '{ result: viewer { organization { schedules { edges { node { id } } } } } }';
  for (const caller of CALLERS) {
    const listed = JSON.stringify(dataOf(await people[caller].graphql(query)));
    expect([caller, listed.includes(scheduleId)]).toEqual([caller, READERS.includes(caller)]);
  }
});

test('the overview counts exactly the runs that the caller may list', async () => {
  await newRun('hello');
  const query = `{ overview { total { runs } } viewer { organization { agentRuns { totalCount } } } }`;
  const counts = new Set<number>();
  for (const caller of CALLERS) {
    const { overview, viewer } = (await people[caller].graphql(query)).data;
    expect([caller, overview.total.runs]).toEqual([
      caller,
      viewer.organization.agentRuns.totalCount,
    ]);
    counts.add(overview.total.runs);
  }
  expect(counts.size).toBeGreaterThan(1);
});

test.each(['workers { id }', 'backlog { due }', 'pausedQueues'])(
  '%s is only for operators',
  async (field) => {
    for (const caller of CALLERS) {
      const code = codeOf(await people[caller].graphql(`{ ${field} }`));
      expect([caller, code]).toEqual([caller, caller === 'operator' ? 'OK' : 'FORBIDDEN']);
    }
  },
);

test('viewer describes the caller and nobody else, also when requests overlap', async () => {
  const query = '{ result: viewer { role isOperator user { id } organization { id } } }';
  const viewers = await Promise.all(
    CALLERS.map(async (caller) => dataOf(await people[caller].graphql(query))),
  );
  const roles = ['OWNER', 'ADMIN', 'MEMBER', 'MEMBER', 'VIEWER', 'MEMBER', 'OWNER'];
  expect(viewers).toEqual(
    CALLERS.map((caller, index) => ({
      role: roles[index],
      isOperator: caller === 'operator',
      user: { id: people[caller].userId },
      organization: { id: people[caller].organizationId },
    })),
  );
});

test.each(READERS)('a run tells the %s what they may do to it', async (caller) => {
  const { agentRunId } = await newRun('hold');
  const mayAct = RUN_ACTORS.includes(caller);
  const fields = `... on AgentRun {
    get: permission(action: "agent:run:get")
    cancel: permission(action: "agent:run:cancel")
    pendingApprovals { viewerCanDecide }
  }`;
  expect(await node(people[caller], agentRunId, fields)).toEqual({
    get: true,
    cancel: mayAct,
    pendingApprovals: [{ viewerCanDecide: mayAct }],
  });
});

test("an agent's definition is for auditors, and its files for those who publish", async () => {
  const source = `name: inspected
tools: { read: { type: http, url: 'https://shop.example', headers: { X-Key: s3cret } } }`;
  const published = await mutate(people.owner, 'publishAgent', 'agent { id }', {
    organizationId,
    source,
  });
  const fields = '... on Agent { definition { tools { name } } upload { source } }';
  const check = 'query ($input: PublishAgentInput!) { checkAgent(input: $input) { name } }';
  const auditors: Caller[] = [...MANAGERS, 'viewer'];
  for (const caller of CALLERS) {
    const agent = await node(people[caller], dataOf(published).agent.id, fields);
    const checked = await people[caller].graphql(check, { input: { organizationId, source } });
    expect(JSON.stringify(agent)).not.toContain('s3cret');
    expect([caller, !!agent?.definition, !!agent?.upload, !!checked.data]).toEqual([
      caller,
      auditors.includes(caller),
      MANAGERS.includes(caller),
      MANAGERS.includes(caller),
    ]);
  }
});
