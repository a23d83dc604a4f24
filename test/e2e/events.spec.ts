import { once } from 'node:events';
import { request } from 'node:http';
import { EVENT, overSocket, streamEvents, subscribeToEvents } from '../support/event-readers';
import { waitFor } from '../support/wait-for';
import { call, gate, inOrder, startStage } from './runs/stage';

jest.setTimeout(120_000);

let stage, stack;

beforeAll(async () => {
  const tools = { look: { effect: 'read' }, pay: { approval: 'required' } };
  stage = await startStage({ clerk: { tools } }, { apis: 2, env: { HOLDPOINT_LEASE_MS: '3000' } });
  stack = stage.stack;
});
afterAll(() => stage?.stop());

const typesOf = (events) => events.map(({ type }) => type);
const saw = (reader, type) => waitFor(() => typesOf(reader.items).includes(type));

async function queried({ member }, id, range = '') {
  const { data } = await member.graphql(
    `{ node(id: "${id}") { ... on AgentRun { events${range} { ${EVENT} } } } }`,
  );
  return data.node.events;
}

function bothReaders({ member }, id, after = 0) {
  const { url } = stack.apis.at(-1);
  return [
    streamEvents(url, member.token, id, { 'last-event-id': String(after) }),
    subscribeToEvents(url, member.token, id, after),
  ];
}

async function heldRun() {
  const scene = await stage.scene(inOrder({ calls: [call('pay', { amount: 5 })] }));
  const run = await scene.reach('AWAITING_APPROVAL', 'clerk');
  const readers = bothReaders(scene, run.id);
  for (const reader of readers) await saw(reader, 'approval_requested');
  return { scene, run, readers };
}

async function expectWhole(scene, id, readers) {
  for (const reader of readers) {
    expect(await reader.ended).toBe('complete');
    expect(reader.items).toEqual(await queried(scene, id));
  }
}

test.concurrent(
  'a reader that joins a finished run gets its events from any place, then the end',
  async () => {
    const scene = await stage.scene(inOrder({ reasoning: 'Look first.', calls: [call('look')] }));
    const { id } = await scene.reach('COMPLETED', 'clerk');
    const events = await queried(scene, id);
    expect(events.map(({ sequence, type }) => `${sequence} ${type}`)).toEqual([
      '1 user_message',
      '2 reasoning_delta',
      '3 tool_call_started',
      '4 tool_call_completed',
      '5 text_delta',
      '6 response_completed',
    ]);
    expect(events[3].toolCall).toMatchObject({
      status: 'SUCCEEDED',
      durationMs: expect.any(Number),
    });
    expect(await queried(scene, id, '(after: 2, first: 3)')).toEqual(events.slice(2, 5));
    for (const after of [0, 3, 6, 99]) {
      for (const reader of bothReaders(scene, id, after)) {
        expect(await reader.ended).toBe('complete');
        expect(reader.items).toEqual(events.slice(after));
      }
    }
  },
);

test.concurrent('a cancel in mid-answer keeps the text so far, and drops the model', async () => {
  const scene = await stage.scene(inOrder({ text: 'So far', stall: gate().opened }));
  const { id } = await scene.start('clerk', 'Hello');
  const readers = bothReaders(scene, id);
  await saw(readers[0], 'text_delta');
  await scene.cancel(id);
  await expectWhole(scene, id, readers);
  expect(readers[0].items.at(-1)).toMatchObject({
    type: 'response_cancelled',
    payload: { text: 'So far' },
  });
  expect((await scene.get(id)).text).toBe('So far');
  await waitFor(() => scene.requests()[0].abandoned);
});

test.concurrent.each([
  ['revoked', 'DELETE FROM tokens WHERE user_id = $1'],
  ['expired', 'UPDATE tokens SET expires_at = now() WHERE user_id = $1'],
])('a token that is %s ends its idle streams', async (_, statement) => {
  const { scene, readers } = await heldRun();
  await stack.sql(statement, [scene.member.userId]);
  for (const reader of readers) expect(await reader.ended).toBe('UNAUTHENTICATED');
});

test.concurrent('a change of role ends the streams of a run that is now out of reach', async () => {
  const { run } = await heldRun();
  const member = await stack.addMember({ role: 'VIEWER' });
  const readers = bothReaders({ member }, run.id);
  for (const reader of readers) await saw(reader, 'approval_requested');
  await stack.sql(`UPDATE members SET role = 'MEMBER' WHERE user_id = $1`, [member.userId]);
  for (const reader of readers) expect(await reader.ended).toBe('NOT_FOUND');
});

test.concurrent('a hold is not shown from a record that its head does not vouch for', async () => {
  const { scene, run } = await heldRun();
  const other = await scene.reach('COMPLETED', 'clerk');
  await stack.sql(
    'UPDATE runs SET head_tag = (SELECT head_tag FROM runs WHERE id = $2) WHERE id = $1',
    [run.id, other.id],
  );
  expect(await queried(scene, run.id)).toEqual([]);
  for (const reader of bothReaders(scene, run.id)) {
    expect(await reader.ended).toBe('CONFLICT');
    expect(typesOf(reader.items)).not.toContain('approval_requested');
  }
});

test.concurrent('a restored record is readable, though a reader from before is open', async () => {
  const { scene, run } = await heldRun();
  const flipTag = 'UPDATE runs SET head_tag = set_byte(head_tag, 19, get_byte(head_tag, 19) # 1)';
  await stack.sql(`${flipTag} WHERE id = $1`, [run.id]);
  for (const reader of bothReaders(scene, run.id)) expect(await reader.ended).toBe('CONFLICT');
  await stack.sql(`${flipTag} WHERE id = $1`, [run.id]);
  for (const reader of bothReaders(scene, run.id)) await saw(reader, 'approval_requested');
});

test.concurrent('no event holds a secret or a host path', async () => {
  const leak = `test-model-key in ${stack.agentsDir}/clerk.json`;
  const scene = await stage.scene(inOrder({ calls: [call('look')] }, { text: leak }), () => leak);
  const { id } = await scene.reach('COMPLETED', 'clerk');
  const text = JSON.stringify(await queried(scene, id));
  expect(text).toContain('[redacted]');
  expect(text).not.toContain('test-model-key');
  expect(text).not.toContain(stack.agentsDir);
});

test.concurrent('a socket has the limits and the codes of HTTP, on both paths', async () => {
  const { token, graphql } = await stack.addMember();
  const send = (query, path?) => overSocket(stack.url, token, query, path).ended;
  const run = (fields) =>
    `{ node(id: "${crypto.randomUUID()}") { ... on AgentRun { ${fields} } } }`;
  const costly = Array.from({ length: 120 }, (_, at) => `e${at}: events { type }`).join(' ');
  expect(await send('{ viewer { role } }', '/api/console/v1/graphql')).toBe('complete');
  expect(await send('{ viewer {')).toBe('INVALID');
  expect(await send(run(`${'parent { '.repeat(30)} id ${'}'.repeat(30)}`))).toBe('INVALID');
  expect(await send(run(costly))).toBe('INVALID');
  expect(await send('mutation { createOrganization(input: { name: "x" }) { __typename } }')).toBe(
    'FORBIDDEN',
  );
  expect(await overSocket(stack.url, 'none', '{ viewer { role } }').ended).toBe(4403);
  const { errors } = await graphql('subscription { agentRunEvents(agentRunId: "x") { type } }');
  expect(errors[0].message).toContain('WebSocket');
});

test.concurrent('a request that offers HTTP/2 is still answered', async () => {
  const { token } = await stack.addMember();
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    connection: 'Upgrade',
    upgrade: 'h2c',
  };
  const sent = request(`${stack.url}/graphql`, { method: 'POST', headers });
  const [response] = await once(sent.end('{"query":"{ viewer { role } }"}'), 'response');
  expect((await response.toArray()).join('')).toContain('OWNER');
});

describe('with no gap or repeat', () => {
  test('a stream goes on across a restart of Redis', async () => {
    const { scene, run, readers } = await heldRun();
    await stack.redis.stop();
    await scene.approve(run);
    for (const reader of readers) await saw(reader, 'approval_decided');
    await stack.redis.start();
    await expectWhole(scene, run.id, readers);
  });

  test('a reader resumes on another API when its own stops', async () => {
    const { scene, run, readers } = await heldRun();
    const api = stack.apis.at(-1);
    api.kill();
    expect((await api.exited).code).toBe(0);
    expect(await Promise.all(readers.map(({ ended }) => ended))).toEqual(['cut', 1001]);
    const before = readers[0].items;
    const resumed = bothReaders(scene, run.id, before.length);
    await scene.approve(run);
    for (const reader of resumed) {
      expect(await reader.ended).toBe('complete');
      expect([...before, ...reader.items]).toEqual(await queried(scene, run.id));
    }
  });

  test('a takeover tells readers to drop the step that was cut off', async () => {
    const scene = await stage.scene(inOrder({ text: 'Cut', stall: gate().opened }));
    const { id } = await scene.start('clerk', 'Hello');
    const readers = bothReaders(scene, id);
    await saw(readers[0], 'text_delta');
    stack.workers[0].kill('SIGKILL');
    await stack.startWorker();
    await expectWhole(scene, id, readers);
    expect(readers[0].items.slice(1).map(({ type, payload }) => [type, payload.text])).toEqual([
      ['text_delta', 'Cut'],
      ['step_restarted', undefined],
      ['text_delta', 'Done.'],
      ['response_completed', 'Done.'],
    ]);
  });
});
