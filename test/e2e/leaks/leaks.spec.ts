import { join } from 'node:path';
import { assertObjectType, buildSchema } from 'graphql';
import { streamEvents, subscribeToEvents } from '../../support/event-readers';
import type { Member } from '../../support/stack';
import { graphqlSchema, openApiPage } from '../../upgrades/release';
import { everySelection } from './every-field';
import { CONTENT, SECRETS, startMarkedShop } from './marked-shop';

const READERS = ['owner', 'admin', 'requester', 'viewer'];
const STREAM_MS = 500;

let shop: Awaited<ReturnType<typeof startMarkedShop>>;
let secrets: string[];
let paths: string[];

beforeAll(async () => {
  shop = await startMarkedShop();
  const { env, agentsDir } = shop.stack;
  secrets = [
    ...Object.values(SECRETS),
    ...Object.values(shop.people).map(({ token }) => token),
    ...[env.DATABASE_URL, env.REDIS_URL].map((url) => new URL(url).password),
    env.HOLDPOINT_SECRET_KEY,
    shop.hook.secret,
  ];
  paths = [join(agentsDir, '..'), join(__dirname, '../../..'), 'node_modules'];
});
afterAll(() => shop.stop());

/** Each mark that one of the texts holds, plain or as PostgreSQL prints bytes, in its surroundings. */
function found(marks: string[], texts: string[]): string[] {
  const spellings = marks.flatMap((mark) => [mark, Buffer.from(mark).toString('hex')]);
  return spellings.flatMap((mark) => {
    const text = texts.find((each) => each.includes(mark));
    const at = text?.indexOf(mark) ?? 0;
    return text?.slice(Math.max(0, at - 100), at + mark.length) ?? [];
  });
}

async function askEveryField(member: Member): Promise<string[]> {
  const schema = buildSchema(graphqlSchema());
  const organization = `organizationId: "${shop.people.owner.organizationId}"`;
  const selectionsOn = (type: string) =>
    everySelection(assertObjectType(schema.getType(type)), {
      permission: 'action: "agent:run:get"',
      webhook: `id: "${shop.hook.webhook.id}"`,
      nextTicks: 'cron: "@daily", timeZone: "UTC"',
      checkAgent: `input: { ${organization}, source: "tools: {" }`,
      previewRules: `input: { ${organization}, rules: [{ action: "deny" }] }`,
    });
  const queries = [
    ...selectionsOn('Query').map((selection) => `{ ${selection} }`),
    ...selectionsOn('AgentRun')
      .filter((selection) => !selection.startsWith('organization'))
      .map(
        (selection) => `{ node(id: "${shop.runs[0].id}") { ... on AgentRun { ${selection} } } }`,
      ),
  ];
  const answers = await Promise.all(
    queries.map(async (query) => ({ query, ...(await member.graphql(query)) })),
  );
  const isMisasked = ({ errors = [] }) =>
    errors.some(({ extensions }) => !['FORBIDDEN', 'NOT_FOUND'].includes(extensions.code));
  expect(answers.filter(isMisasked)).toEqual([]);
  return answers.map((answer) => JSON.stringify(answer));
}

/** What arrives in the time that a stream is given. */
async function get({ token }: Member, path: string): Promise<string> {
  const headers = { authorization: `Bearer ${token}` };
  const over = new AbortController();
  const response = await fetch(shop.stack.url + path, { headers, signal: over.signal });
  if (path.endsWith('/stream')) setTimeout(() => over.abort(), STREAM_MS);
  let text = JSON.stringify([...response.headers]);
  const sink = new WritableStream({
    write: (chunk) => void (text += Buffer.from(chunk).toString()),
  });
  await response.body?.pipeTo(sink).catch(() => undefined);
  return text;
}

async function readEveryRoute(member: Member): Promise<string[]> {
  const described = Object.entries<object>((await openApiPage(shop.stack.url)).paths)
    .filter(([, methods]) => 'get' in methods)
    .map(([path]) => path);
  const routes = [
    ...described,
    ...['/audit/keys', '/audit/runs/{id}', '/audit/period?since=2020-01-01', '/auth/session'],
    ...['/metrics', '/health', '/ready', '/admin/queues/api/queues', '/assets/absent.js'],
  ];
  const ids = ['chat', shop.fileId, ...shop.runs.flatMap((run) => [run.id, run.conversationId])];
  const filled = routes.flatMap((route) =>
    ids.map((id) => route.replace('{name}', 'shop').replace('{id}', id)),
  );
  return Promise.all([...new Set(filled)].map((path) => get(member, path)));
}

async function followEveryRun({ token }: Member): Promise<string[]> {
  const readers = shop.runs.flatMap(({ id }) =>
    [streamEvents, subscribeToEvents].map((read) => read(shop.stack.url, token, id)),
  );
  await Promise.all(readers.map(({ ended }) => ended));
  return readers.map(({ items }) => JSON.stringify(items));
}

test('the tools got their secrets, and gave them back with their paths', () => {
  const sent = [SECRETS.variable, SECRETS.organization, SECRETS.member, SECRETS.typedHeader];
  expect(found(sent, [shop.toolHeaders()])).toHaveLength(4);
  expect(shop.runs[0].toolCalls).toMatchObject([
    { name: 'echo', result: { headers: { 'x-a': expect.any(String) } } },
    { name: 'refuse', error: { message: expect.stringContaining('x-a') } },
    { name: 'locate', result: { here: expect.stringContaining('$AGENT_DIR') } },
    { name: 'crash', error: { message: expect.stringContaining('absent.txt') } },
    { name: 'pay', status: 'SUCCEEDED' },
  ]);
});

describe.each([...READERS, 'member', 'operator', 'foreigner'])('the %s', (role) => {
  test.each([
    ['field', askEveryField],
    ['route', readEveryRoute],
    ['stream of events', followEveryRun],
  ])('finds no secret or path in any %s, and a run only with the right', async (_, read) => {
    const texts = await read(shop.people[role]);
    expect(found([...secrets, ...paths], texts)).toEqual([]);
    expect(found([CONTENT], texts)).toHaveLength(READERS.includes(role) ? 1 : 0);
  });
});

test('no secret or path reaches a model, a webhook, a chat page or the answer to a mutation', () => {
  for (const texts of [shop.modelBodies(), shop.deliveries(), [shop.chat], shop.answers]) {
    expect(found([CONTENT], texts)).toHaveLength(1);
    expect(found([...secrets, ...paths], texts)).toEqual([]);
  }
});

test('no secret, path or content reaches Redis', () => {
  const commands = shop.redisCommands.filter((command) => !/^(auth|hello) /i.test(command));
  expect(found([shop.runs[0].id], commands)).toHaveLength(1);
  expect(found([...secrets, ...paths, CONTENT], commands)).toEqual([]);
});

test('no secret, path or content reaches a log', () => {
  expect(shop.stack.output()).toContain(shop.runs[0].id);
  expect(found([...secrets, ...paths, CONTENT], [shop.stack.output()])).toEqual([]);
});

test('no table holds a secret or a path', async () => {
  const { sql } = shop.stack;
  const tables = await sql(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
  const dumps = tables.map(({ tablename }) => sql(`SELECT t::text AS row FROM "${tablename}" t`));
  const rows = (await Promise.all(dumps)).flat().map(({ row }) => row);
  expect(found([CONTENT], rows)).not.toEqual([]);
  expect(found([...secrets, ...paths], rows)).toEqual([]);
});
