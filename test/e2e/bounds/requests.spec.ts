import { once } from 'node:events';
import { connect } from 'node:net';
import { WebSocket } from 'ws';
import { runsOf } from '../../support/runs';
import { type Member, type Stack, startStack } from '../../support/stack';
import { dataOf, mutate } from '../api/desk';
import { CAPPED_HEAP, gzipBomb, HEAP_MB, KiB, listOf, MiB, times } from './floods';

const BODY = 4 * MiB - KiB;

let stack: Stack;
let owner: Member;

beforeAll(async () => {
  stack = await startStack({ env: CAPPED_HEAP, workers: 0 });
  owner = await stack.addMember();
});
afterAll(() => stack.stop());

async function post(path: string, body: string | Buffer, headers = {}) {
  const response = await fetch(stack.url + path, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${owner.token}`,
      'content-type': 'application/json',
      ...headers,
    },
    body,
  });
  const text = await response.text();
  const { error, errors = [error] } = JSON.parse(text);
  return { status: response.status, bytes: text.length, message: errors[0]?.message };
}

const graphql = (query: string, variables = '{}') =>
  post('/graphql', `{"query":${JSON.stringify(query)},"variables":${variables}}`);

describe('a request', () => {
  const RUNS = `query ($filter: AgentRunFilter) {
    viewer { organization { agentRuns(filter: $filter) { totalCount } } } }`;
  const keys = (count: number) => `{${times(count, (n) => `"k${n}":0`).join()}}`;
  const chat = (messages: string) =>
    post('/v1/agents/none/chat', `{"id":"a","messages":${messages}}`);

  test.each<[string, () => ReturnType<typeof post>, RegExp]>([
    [
      'only brackets',
      () => post('/graphql', '['.repeat(BODY / 2) + ']'.repeat(BODY / 2)),
      /100 levels/,
    ],
    ['a million objects', () => post('/graphql', listOf('{}', BODY)), /250,000 values/],
    [
      'a million wrong variables',
      () => graphql(RUNS, `{"filter":{"status":${listOf('0', BODY)}}}`),
      /250,000 values/,
    ],
    [
      'many wrong variables',
      () => graphql(RUNS, `{"filter":{"status":${listOf('0', 190_000)}}}`),
      /AgentRunStatus/,
    ],
    ['many unknown keys', () => graphql(RUNS, `{"filter":${keys(45_000)}}`), /k0/],
    [
      'a huge unknown key',
      () => graphql(RUNS, `{"filter":{"${'k'.repeat(BODY)}":0}}`),
      /invalid value/,
    ],
    ['a huge name', () => graphql(`{ ${'k'.repeat(BODY)} }`), /Cannot query/],
    [
      'faults after a million lines',
      () => graphql(`${'\n'.repeat(BODY / 2 - KiB)}{ ${times(100, (n) => `a${n}`).join()} }`),
      /Cannot query/,
    ],
    [
      'a fault after a million comments',
      () =>
        graphql(`
          ${'#\n'.repeat(MiB)}
          {
            a
          }
        `),
      /Cannot query/,
    ],
    [
      'aliases over the schema',
      () =>
        graphql(
          `{ __schema { ${times(20, (n) => `a${n}: types { ...T }`).join()} } } fragment T on __Type { ${times(20, (n) => `a${n}: fields { ...F }`).join()} } fragment F on __Field { ${times(20, (n) => `a${n}: name`).join()} }`,
        ),
      /limit is 20000/,
    ],
    [
      'aliases that each load an agent',
      () =>
        graphql(
          `mutation ($input: PublishAgentInput!) { ${times(90, (n) => `a${n}: publishAgent(input: $input) { __typename }`).join()} }`,
          JSON.stringify({
            input: { organizationId: owner.organizationId, source: `a: ${listOf('0', 80 * KiB)}` },
          }),
        ),
      /limit is 20000/,
    ],
    ['a million wrong messages', () => chat(listOf('0', BODY)), /250,000 values/],
    ['many wrong messages', () => chat(listOf('{}', 290_000)), /messages.0.id/],
    [
      'a compressed body',
      () => post('/graphql', gzipBomb(), { 'content-encoding': 'gzip' }),
      /compress/,
    ],
    [
      'a large body and no token',
      () => post('/auth/password', `"${'x'.repeat(MiB)}"`, { authorization: '' }),
      /64 KiB/,
    ],
  ])('with %s gets a short refusal', async (_, send, cause) => {
    const { status, bytes, message } = await send();
    expect(message).toMatch(cause);
    expect([400, 413, 415]).toContain(status);
    expect(bytes).toBeLessThan(128 * KiB);
  });

  test('leaves nothing of a long document behind', async () => {
    for (let n = 0; n < HEAP_MB / 4; n++) {
      expect(
        await graphql(`{ a_name_that_is_a_slice_${n}: __typename }${' '.repeat(BODY)}`),
      ).toMatchObject({ status: 200 });
    }
  });

  test('cannot pass the limit on answers with text that grows when it is escaped', async () => {
    const input = { organizationId: owner.organizationId, source: 'name: bounded' };
    dataOf(await mutate(owner, 'publishAgent', '__typename', input));
    const { id } = await runsOf(owner).start('bounded', '\u0001'.repeat(MiB / 2));
    const copies = times(100, (n) => `a${n}: message`).join();
    const { message } = await graphql(`{ node(id: "${id}") { ... on AgentRun { ${copies} } } }`);
    expect(message).toMatch(/128 MiB/);
  });
});

describe('a client', () => {
  test('that never finishes its requests keeps no other waiting', async () => {
    const { hostname, port } = new URL(stack.url);
    const head = `POST /graphql HTTP/1.1\r\nhost: ${hostname}\r\n`;
    const body = `${head}authorization: Bearer ${owner.token}\r\ncontent-type: application/json\r\ncontent-length: ${BODY}\r\n\r\n{`;
    const sockets = times(200, () => connect(Number(port), hostname));
    await Promise.all(
      sockets.map((socket, n) => new Promise((sent) => socket.write(n % 2 ? head : body, sent))),
    );
    expect(await graphql('{ viewer { role } }')).toMatchObject({ status: 200 });
    for (const socket of sockets) socket.destroy();
  });

  async function openSocket() {
    const socket = new WebSocket(
      `${stack.url.replace('http', 'ws')}/graphql`,
      'graphql-transport-ws',
    );
    await once(socket, 'open');
    socket.send(JSON.stringify({ type: 'connection_init', payload: { token: owner.token } }));
    await once(socket, 'message');
    return socket.on('error', () => undefined);
  }

  test('that sends a million objects on a socket is told the limit', async () => {
    const socket = await openSocket();
    socket.send(`{"type":"ping","payload":{"a":${listOf('{}', BODY)}}}`);
    const [, reason] = await once(socket, 'close');
    expect(String(reason)).toMatch(/250,000 values/);
  });

  test('that asks on a socket and never reads is dropped', async () => {
    const socket = await openSocket();
    socket.pause();
    const ping = Buffer.from(JSON.stringify({ type: 'ping', payload: { a: 'x'.repeat(BODY) } }));
    let sent = 0;
    while (sent < 100 && !(await new Promise((done) => socket.send(ping, done)))) sent++;
    expect(sent).toBeLessThan(100);
    socket.terminate();
  });
});

describe('an upload', () => {
  const FILE = MiB - KiB;
  const doubling = (first: string) =>
    [`l0: &l0 ${first}`, ...times(40, (n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}]`)].join('\n');

  test.each<[string, string, RegExp]>([
    ['aliases of empty lists', doubling('[]'), /values/],
    ['aliases of text', doubling('x'.repeat(KiB)), /1 MiB/],
    ['a long list', `a: ${listOf('0', FILE)}`, /250,000 YAML tokens/],
    ['only commas', `a: [${','.repeat(FILE)}]`, /250,000 YAML tokens/],
    ['only closing brackets', ']'.repeat(FILE), /250,000 YAML tokens/],
    ['only documents', '---\n'.repeat(FILE / 4), /250,000 YAML tokens/],
    ['only comments', '#\n'.repeat(FILE / 2), /250,000 YAML tokens/],
    ['only lines', `a: |\n${' x\n'.repeat(FILE / 3)}`, /name|unknown key/],
    ['only escapes', `a: "${'\\q'.repeat(FILE / 2)}"`, /not valid YAML/],
    ['many unknown keys', times(15_000, (n) => `k${n}: 0`).join('\n'), /unknown key/],
    ['many wrong rules', `name: a\nrules: ${listOf('0', 80_000)}`, /at most 256 rules/],
    [
      'many schemas',
      `name: a\ntools: {${times(250, (n) => `t${n}: { type: human, parameters: { properties: {${times(35, (k) => `p${k}: { type: string }`).join()}} } }`).join()}}\nx: 1`,
      /description|unknown key/,
    ],
    [
      'a template that multiplies',
      `name: a\nprompt: "${'{{context}}'.repeat(90_000)}"`,
      /references/,
    ],
  ])('with %s gets a short refusal', async (_, source, cause) => {
    const input = { organizationId: owner.organizationId, source };
    const { errors } = await mutate(owner, 'publishAgent', '__typename', input);
    expect(errors[0].message.slice(0, 500)).toMatch(cause);
    expect(JSON.stringify(errors).length).toBeLessThan(128 * KiB);
  });
});
