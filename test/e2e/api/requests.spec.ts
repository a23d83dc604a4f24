import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  buildClientSchema,
  getIntrospectionQuery,
  lexicographicSortSchema,
  printSchema,
} from 'graphql';
import { Client } from 'pg';
import { startDatabaseProxy } from '../../support/database-proxy';
import { type Member, postGraphql } from '../../support/stack';
import { waitFor } from '../../support/wait-for';
import { codeOf, dataOf, type Desk, mutate, startDesk, UNKNOWN_ID } from './desk';

const MiB = 1024 * 1024;
const VIEWER = '{ viewer { role } }';

let desk: Desk;
let owner: Member;
let proxy: Awaited<ReturnType<typeof startDatabaseProxy>>;

beforeAll(async () => {
  desk = await startDesk({ apis: 0, workers: 0 });
  proxy = await startDatabaseProxy(desk.stack.databaseUrl);
  await desk.stack.startApi({ DATABASE_URL: proxy.url });
  owner = await desk.stack.addMember();
});
afterAll(async () => {
  await desk.stop();
  proxy.close();
});

async function post(body: string | object, { path = '/graphql', headers = {} } = {}) {
  const response = await fetch(desk.stack.url + path, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${owner.token}`,
      'content-type': 'application/json',
      ...headers,
    },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
  const text = await response.text();
  expect(text).not.toMatch(/node_modules|stacktrace|\.js:\d|SELECT /);
  const answer = JSON.parse(text);
  return { status: response.status, code: codeOf(answer), message: answer.errors?.[0].message };
}

const repeat = (count: number, part: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => part(index)).join(' ');
const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
const runs = (args: string, fields: string) =>
  `viewer { organization { agentRuns(${args}) { edges { node { ${fields} } } } } }`;
const start = (extra = '') =>
  `startAgentRun(input: { organizationId: "${owner.organizationId}", agentName: "refunds", message: "hello" ${extra} }) { __typename }`;

test('the committed schema is the one that is served (after a change: npm run schema)', async () => {
  const { data } = await owner.graphql(getIntrospectionQuery());
  const committed = readFileSync(join(__dirname, '../../../apps/api/schema.graphql'), 'utf8');
  expect(committed.replace(/^#.*/, '').trim()).toBe(
    printSchema(lexicographicSortSchema(buildClientSchema(data))),
  );
});

describe.each(['/graphql', '/api/console/v1/graphql'])('%s', (path) => {
  test('answers a member', async () => {
    expect(await post({ query: VIEWER }, { path })).toMatchObject({ status: 200, code: 'OK' });
  });

  test('tells a stranger nothing, not even the schema', async () => {
    const basic = `Basic ${btoa(`:${owner.token}`)}`;
    for (const authorization of ['', 'Bearer', `Bearer hp_${'a'.repeat(43)}`, owner.token, basic]) {
      const answer = await post(
        { query: getIntrospectionQuery() },
        { path, headers: { authorization } },
      );
      expect(answer).toMatchObject({ status: 401, code: 'UNAUTHENTICATED' });
    }
  });
});

const BAD_REQUESTS: [string, () => string | object, number, RegExp][] = [
  ['broken JSON', () => '{"query":', 400, /JSON/],
  ['an empty body', () => '', 400, /empty/],
  ['no query', () => ({ variables: {} }), 400, /query/],
  ['a batch', () => [{ query: VIEWER }], 400, /batch/i],
  ['a syntax error', () => ({ query: '{ viewer {' }), 400, /Syntax/],
  ['an unknown field', () => ({ query: '{ viewr }' }), 400, /viewr/],
  ['an unknown operation', () => ({ query: VIEWER, operationName: 'Other' }), 400, /Other/],
  [
    'a missing variable',
    () => ({ query: 'query ($id: ID!) { node(id: $id) { id } }' }),
    400,
    /\$id/,
  ],
  ['a fragment cycle', () => ({ query: '{ ...A } fragment A on Query { ...A }' }), 400, /itself/],
  ['a malformed id', () => ({ query: '{ node(id: "7") { id } }' }), 200, /id must be an id/],
  [
    'a context that is no object',
    () => ({ query: `mutation { ${start('context: 5')} }` }),
    200,
    /context must be an object/,
  ],
  [
    'a body over the limit',
    () => ({ query: VIEWER, variables: { pad: 'x'.repeat(4 * MiB) } }),
    413,
    /4 MiB/,
  ],
  [
    'a deeply nested body',
    () => `{"query":"${VIEWER}","variables":{"x":${nested(100_000)}}}`,
    400,
    /100 levels/,
  ],
  [
    'a deeply nested literal',
    () => ({ query: `mutation { ${start(`context: { x: ${nested(100)} }`)} }` }),
    400,
    /100 levels/,
  ],
  [
    'a document that only nests',
    () => ({ query: `{ node(id: ${nested(100_000)}) { id } }` }),
    400,
    /too deeply|2000 tokens/,
  ],
  [
    'a long document',
    () => ({ query: `{ ${repeat(3000, () => '__typename')} }` }),
    400,
    /2000 tokens/,
  ],
  [
    'aliased pages',
    () => ({ query: `{ ${repeat(60, (n) => `a${n}: ${runs('first: 100', 'id text')}`)} }` }),
    400,
    /limit is 20000/,
  ],
  [
    'pages within pages',
    () => ({
      query: `{ ${runs('last: 100', 'organization { agentRuns(last: 100) { edges { node { id } } } }')} }`,
    }),
    400,
    /limit is 20000/,
  ],
  [
    'aliased mutations',
    () => ({
      query:
        `mutation { ${repeat(101, (n) => `a${n}: createToken(input: $input) { secret }`)} }`.replace(
          'mutation',
          'mutation ($input: CreateTokenInput!)',
        ),
      variables: { input: { organizationId: owner.organizationId, name: 'many' } },
    }),
    400,
    /limit is 20000/,
  ],
  [
    'fragments that double',
    () => ({
      query: `{ ...F0 } ${repeat(40, (n) => `fragment F${n} on Query { ...F${n + 1} ...F${n + 1} }`)} fragment F40 on Query ${VIEWER}`,
    }),
    400,
    /maximum/,
  ],
];

test.each(BAD_REQUESTS)(
  '%s is refused with its cause, and changes nothing',
  async (_name, body, status, cause) => {
    const before = await desk.snapshot();
    expect(await post(body())).toEqual({
      status,
      code: 'INVALID',
      message: expect.stringMatching(cause),
    });
    expect(await desk.snapshot()).toEqual(before);
  },
);

test('a client that is still sending too large a body gets the refusal, every time', async () => {
  for (let attempt = 0; attempt < 20; attempt++) {
    expect(await post('x'.repeat(5 * MiB))).toMatchObject({ status: 413, code: 'INVALID' });
  }
});

test('a form is refused', async () => {
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  expect(await post(`query=${VIEWER}`, { headers })).toMatchObject({
    status: 415,
    message: expect.stringContaining('application/json'),
    code: 'INVALID',
  });
});

test('an operation may be 15 levels deep and no deeper, whatever its fragments', async () => {
  const level = (fields: string) =>
    `organization { agentRuns(first: 1) { edges { node { ${fields} } } } }`;
  const deep = (leaf: string) => ({
    query: `{ viewer { ${level(level(level('...Leaf')))} } } fragment Leaf on AgentRun { ${leaf} }`,
  });
  expect(await post(deep('organization { id }'))).toMatchObject({ code: 'OK' });
  expect(await post(deep('organization { agents { id } }'))).toEqual({
    status: 400,
    code: 'INVALID',
    message: expect.stringMatching(/15 levels/),
  });
});

test('an operation that was cheap with small variables is weighed again with large ones', async () => {
  const query = `query ($size: Int) { ${runs('first: $size', 'organization { agentRuns(first: $size) { edges { node { id } } } }')} }`;
  expect(await post({ query, variables: { size: 2 } })).toMatchObject({ code: 'OK' });
  expect(await post({ query, variables: { size: 100 } })).toMatchObject({ code: 'INVALID' });
});

test('aliases cannot multiply a large value into an answer past the limit', async () => {
  const input = {
    organizationId: owner.organizationId,
    agentName: 'refunds',
    message: 'x'.repeat(MiB),
  };
  const { id } = dataOf(await mutate(owner, 'startAgentRun', 'agentRun { id }', input)).agentRun;
  const copies = (count: number) =>
    post({
      query: `{ node(id: "${id}") { ... on AgentRun { ${repeat(count, (n) => `a${n}: message`)} } } }`,
    });

  expect(await copies(2)).toMatchObject({ code: 'OK' });
  expect(await copies(129)).toMatchObject({
    code: 'INVALID',
    message: expect.stringMatching(/128 MiB/),
  });
});

test('an unknown id is null, and an unknown agent is not found', async () => {
  expect(await owner.graphql(`{ node(id: "${UNKNOWN_ID}") { id } }`)).toEqual({
    data: { node: null },
  });
  const input = { organizationId: owner.organizationId, agentName: 'nobody', message: 'hello' };
  expect(codeOf(await mutate(owner, 'startAgentRun', '__typename', input))).toBe('NOT_FOUND');
});

test("a fault's cause goes to the log, and the caller gets only its reference", async () => {
  await desk.stack.sql('ALTER TABLE organizations RENAME name TO hidden');
  const { code, message } = await post({ query: '{ viewer { organization { name } } }' });
  await desk.stack.sql('ALTER TABLE organizations RENAME hidden TO name');

  expect(code).toBe('INTERNAL');
  expect(message).not.toMatch(/column/);
  const [reference] = /[\da-f-]{36}/.exec(message) ?? [];
  const line = await waitFor(() =>
    desk.stack
      .output()
      .split('\n')
      .find((line) => line.includes(`${reference}`)),
  );
  expect(line).toMatch(/column .* does not exist/);
});

test('without the database the API lives, is not ready and says so, and then recovers', async () => {
  const status = async (path: string) => (await fetch(desk.stack.url + path)).status;
  expect([await status('/health'), await status('/ready')]).toEqual([200, 200]);

  proxy.cut();
  expect([await status('/health'), await status('/ready')]).toEqual([200, 503]);
  expect(await post({ query: VIEWER })).toMatchObject({ status: 503, code: 'UNAVAILABLE' });

  proxy.restore();
  expect(await status('/ready')).toBe(200);
  expect(await post({ query: VIEWER })).toMatchObject({ status: 200, code: 'OK' });
});

test('on SIGTERM the API answers the request in flight, and then exits', async () => {
  const api = await desk.stack.startApi();
  const blocker = new Client(desk.stack.databaseUrl);
  await blocker.connect();
  await blocker.query('BEGIN; LOCK organizations');
  const answer = postGraphql(api.url, owner.token, '{ viewer { organization { name } } }');
  const blocked = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  await waitFor(async () => (await desk.stack.sql(blocked)).length > 0);

  api.kill('SIGTERM');
  await waitFor(() =>
    fetch(`${api.url}/health`).then(
      ({ ok }) => !ok,
      () => true,
    ),
  );
  await blocker.end();

  expect(await answer).toEqual({ data: { viewer: { organization: { name: 'Example' } } } });
  expect(await api.exited).toMatchObject({ code: 0 });
});
