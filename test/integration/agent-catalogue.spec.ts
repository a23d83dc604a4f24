import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AgentCatalogue, AgentsModule, Backends, computeVersion } from '@holdpoint/agents';
import { Settings } from '@holdpoint/config';
import type { Actor } from '@holdpoint/tenancy';
import type { INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { createDatabase, sql } from '../support/database';

const ORGANIZATION = randomUUID();
const MEMBER = { organizationId: ORGANIZATION, user: { groups: ['support'] } } as Actor;
const FIRST_KEY = 'a'.repeat(32);
const SECOND_KEY = 'b'.repeat(32);

const root = mkdtempSync(join(tmpdir(), 'holdpoint-agents-'));
const apps: INestApplicationContext[] = [];
let databaseUrl: string;

beforeAll(async () => {
  databaseUrl = await createDatabase();
  await boot();
});
beforeEach(() => sql(databaseUrl, 'TRUNCATE agent_history, agents, agent_versions'));
afterEach(() => Promise.all(apps.splice(0).map((app) => app.close())));
afterAll(() => rmSync(root, { recursive: true }));

function folderOf(...agents: string[]) {
  const folder = mkdtempSync(join(root, 'agents-'));
  for (const [index, text] of agents.entries()) writeFileSync(join(folder, `${index}.yaml`), text);
  return folder;
}

async function boot(folder?: string, overrides: Partial<Settings> = {}) {
  const agentPaths = folder ? [folder] : [];
  const useValue = { databaseUrl, agentPaths, allowHosts: [], secretKey: FIRST_KEY, ...overrides };
  const settings = {
    module: class {},
    global: true,
    providers: [{ provide: Settings, useValue }],
    exports: [Settings],
  };
  const app = await NestFactory.createApplicationContext(
    { module: class {}, imports: [settings, AgentsModule] },
    { logger: false, abortOnError: false },
  );
  apps.push(app);
  return app.get(AgentCatalogue);
}

async function agentIn(catalogue: AgentCatalogue, name = 'a') {
  const agent = await catalogue.find(MEMBER, name);
  if (!agent) throw new Error(`There is no agent named ${name}.`);
  return agent;
}

const namesIn = async (catalogue: AgentCatalogue, organizationId: string = ORGANIZATION) =>
  (await catalogue.list({ ...MEMBER, organizationId })).map(({ name }) => name);

test('processes that start together agree on ids and versions', async () => {
  const agents = ['c', 'a', 'b'].map((name) => `name: ${name}`);
  const folders = [folderOf(...agents), folderOf(...agents.toReversed())];
  const catalogues = await Promise.all(
    [...folders, ...folders, ...folders].map((folder) => boot(folder)),
  );

  const stored = await sql(databaseUrl, 'SELECT id, name, version FROM agents ORDER BY name');
  expect(stored).toHaveLength(3);
  for (const catalogue of catalogues) expect(await catalogue.list(MEMBER)).toMatchObject(stored);
});

test('a version depends on what a file means, not on how or where it is written', async () => {
  const first = await agentIn(
    await boot(folderOf('name: a\nexecutor: { model: o3, settings: { x: 1, y: 2 } }')),
  );
  const second = await agentIn(
    await boot(folderOf('# Moved\nexecutor: { settings: { y: 2, x: 1 }, model: o3 }\nname: a')),
  );

  expect(first.version).toMatch(/^[0-9a-f]{32}$/);
  expect(second.version).toBe(first.version);
});

test("an edit keeps the id, and leaves the old version to be run with this process's modules", async () => {
  const [oldFolder, newFolder] = [
    folderOf('name: a\nprompt: old'),
    folderOf('name: a\nprompt: new'),
  ];
  const before = await agentIn(await boot(oldFolder));
  const edited = await boot(newFolder);
  const after = await agentIn(edited);
  const withoutFiles = await boot();

  expect(after.id).toBe(before.id);
  expect(await edited.findVersion(before.version)).toMatchObject({
    definition: { prompt: 'old' },
    folder: newFolder,
  });
  expect(await withoutFiles.findVersion(before.version)).toMatchObject({ folder: oldFolder });
  expect(await agentIn(withoutFiles)).toEqual(after);
  expect(await withoutFiles.findById(MEMBER, after.id)).toEqual(after);
});

test('a process with files offers only those, and starts one with no query', async () => {
  const removed = await agentIn(await boot(folderOf('name: a', 'name: b')), 'b');
  const catalogue = await boot(folderOf('name: a'));
  expect(await namesIn(catalogue)).toEqual(['a']);
  expect(await namesIn(await boot(folderOf()))).toEqual([]);
  expect(await catalogue.findById(MEMBER, removed.id)).toBeUndefined();
  await Promise.all(apps.splice(0).map((app) => app.close()));

  const { id, version, definition } = await agentIn(catalogue);
  expect(await catalogue.findById(MEMBER, id)).toMatchObject({ name: 'a' });
  expect(await catalogue.resolveSubAgentVersions(ORGANIZATION, definition)).toBeUndefined();
  expect(await catalogue.findVersion(version)).toMatchObject({ definition: { name: 'a' } });
});

test('access hides an agent by name, by id and from the list', async () => {
  const folder = folderOf(
    `name: a\naccess: { organizations: [${ORGANIZATION}], groups: [support] }`,
    'name: b\naccess: { groups: [finance] }',
    'name: c\naccess: { organizations: [Elsewhere] }',
  );
  for (const catalogue of [await boot(folder), await boot()]) {
    const rows = await sql(databaseUrl, 'SELECT id, name FROM agents ORDER BY name');
    const found = (find: (row: (typeof rows)[0]) => Promise<unknown>) =>
      Promise.all(rows.map(async (row) => Boolean(await find(row))));

    expect(await namesIn(catalogue)).toEqual(['a']);
    expect(await found(({ name }) => catalogue.find(MEMBER, name))).toEqual([true, false, false]);
    expect(await found(({ id }) => catalogue.findById(MEMBER, id))).toEqual([true, false, false]);
    const forRun = await found(({ name }) => catalogue.findForRun(ORGANIZATION, name));
    expect(forRun).toEqual([true, true, false]);
  }
});

test("an operator's agent hides one of the same name that was published before it", async () => {
  const published = await agentIn(await boot(folderOf('name: a\nprompt: published')));
  const organizationId = randomUUID();
  await sql(databaseUrl, "INSERT INTO organizations (id, name) VALUES ($1, 'A')", [organizationId]);
  await sql(databaseUrl, 'UPDATE agents SET organization_id = $1', [organizationId]);
  const member = { ...MEMBER, organizationId };

  for (const catalogue of [await boot(folderOf('name: a\nprompt: guarded')), await boot()]) {
    const guarded = { definition: { prompt: 'guarded' } };
    expect(await catalogue.find(member, 'a')).toMatchObject(guarded);
    expect(await catalogue.list(member)).toMatchObject([guarded]);
    expect(await catalogue.findById(member, published.id)).toBeUndefined();
    const admin = { ...member, user: { ...member.user, role: 'ADMIN' as const } };
    expect(await catalogue.listVisible(admin)).toMatchObject([guarded, { id: published.id }]);
    expect(await catalogue.findVisible(admin, published.id)).toMatchObject({ id: published.id });
  }
});

test('sub-agents are followed through inline ones and round a cycle', async () => {
  const calling = (name: string) => `tools: { t: { type: agent, agent: ${name} } }`;
  const folder = folderOf(
    `name: a\ntools: { inner: { type: agent, prompt: Inside, ${calling('b')} } }`,
    `name: b\n${calling('a')}`,
  );
  await boot(folder);
  const catalogue = await boot();
  const [a, b] = [await agentIn(catalogue), await agentIn(catalogue, 'b')];
  const { agent: inline } = a.definition.tools[0] as { agent: typeof a.definition };

  const versions = await catalogue.resolveSubAgentVersions(ORGANIZATION, a.definition);
  expect(versions).toEqual({ a: a.version, b: b.version });
  expect(await catalogue.findVersion(computeVersion(inline))).toEqual({
    definition: inline,
    folder,
  });
});

test('the same inline sub-agent in two folders runs with the modules of each', async () => {
  const folders = ['a', 'b'].map((name) =>
    folderOf(`name: ${name}\ntools: { inner: { type: agent, prompt: Inside } }`),
  );
  const catalogue = await boot(undefined, { agentPaths: folders });

  const inline = (await catalogue.list(MEMBER)).flatMap(({ definition }) =>
    definition.tools.map((tool) => computeVersion((tool as { agent: typeof definition }).agent)),
  );
  const stored = await Promise.all(inline.map((version) => catalogue.findVersion(version)));
  expect(stored.map((each) => each?.folder)).toEqual(folders);
});

test('a process without files has the backends of the last one that started with files', async () => {
  const folder = folderOf();
  writeFileSync(join(folder, 'backends.yaml'), 'z: { model: gpt-5 }\na: { model: o3 }');
  await boot();
  const backends = apps.at(-1)?.get(Backends);

  await boot(folder);
  expect(await backends?.list()).toMatchObject([{ name: 'z', model: 'gpt-5' }, { name: 'a' }]);
  await boot(folderOf());
  expect(await backends?.list()).toEqual([]);
});

test("an organization does not see another's agent", async () => {
  const { id } = await agentIn(await boot(folderOf('name: a', 'name: b')));
  const owner = randomUUID();
  await sql(databaseUrl, "INSERT INTO organizations (id, name) VALUES ($1, 'Owner')", [owner]);
  await sql(databaseUrl, 'UPDATE agents SET organization_id = $1 WHERE id = $2', [owner, id]);
  const catalogue = await boot();

  expect(await namesIn(catalogue, owner)).toEqual(['a', 'b']);
  expect(await namesIn(catalogue)).toEqual(['b']);
  expect(await catalogue.find(MEMBER, 'a')).toBeUndefined();
  expect(await catalogue.findById(MEMBER, id)).toBeUndefined();
});

test('a malformed name or id finds nothing', async () => {
  const catalogue = await boot();
  expect(await catalogue.find(MEMBER, 'a\0')).toBeUndefined();
  expect(await catalogue.findById(MEMBER, 'a')).toBeUndefined();
});

test('a typed key and the folder appear nowhere in the database', async () => {
  const key = `sk-${randomUUID()}`;
  const folder = folderOf(`name: a
executor: { model: gpt-5, auth: { api_key: ${key} } }
tools: { t: { type: http, url: 'https://a.example/?key=${key}', headers: { Key: ${key} } } }`);
  await boot(folder);

  const tables = await sql(
    databaseUrl,
    "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
  );
  const rows = await Promise.all(
    tables.map(({ tablename }) => sql(databaseUrl, `SELECT t::text FROM "${tablename}" t`)),
  );
  const everything = JSON.stringify(rows);
  const agent = await agentIn(await boot());
  expect(agent.definition.backend).toMatchObject({ apiKey: key });
  expect(everything).toContain(agent.version);
  for (const secret of [key, folder]) {
    expect(everything).not.toContain(secret);
    expect(everything).not.toContain(Buffer.from(secret).toString('hex'));
  }
});

test('a version opens only with the key that sealed it, current or previous', async () => {
  const folder = folderOf('name: a');
  const { version } = await agentIn(await boot(folder));
  const stranger = await boot(undefined, { secretKey: SECOND_KEY });
  const rotated = await boot(undefined, { secretKey: SECOND_KEY, previousSecretKeys: [FIRST_KEY] });

  expect(await rotated.findVersion(version)).toBeDefined();
  expect(await stranger.findVersion(version)).toBeUndefined();
  await expect(stranger.find(MEMBER, 'a')).rejects.toThrow('HOLDPOINT_SECRET_KEY');

  await boot(folder, { secretKey: SECOND_KEY });
  expect(await stranger.findVersion(version)).toBeDefined();
});

test('an unguarded version cannot be passed off as a guarded one', async () => {
  const withKeys = (keys: string) =>
    folderOf(`name: a\ntools: { t: { type: http, url: 'https://a.example', ${keys} } }`);
  const open = await agentIn(await boot(withKeys('')));
  const guarded = await agentIn(await boot(withKeys('approval: required')));
  await sql(
    databaseUrl,
    'UPDATE agent_versions SET sealed = (SELECT sealed FROM agent_versions WHERE version = $1)',
    [open.version],
  );

  expect(await (await boot()).findVersion(guarded.version)).toBeUndefined();
});
