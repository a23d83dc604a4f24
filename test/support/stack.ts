import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { DataSource } from 'typeorm';
import { builtLib } from './built-lib';
import { createDatabase, sql } from './database';
import { type Env, type Holdpoint, type Launch, spawnHoldpoint, urlIn } from './processes';
import { startTestPostgres, startTestRedis } from './servers';

const databaseLib = () => builtLib<typeof import('@holdpoint/database')>('database');

export interface StackOptions {
  /** Files for the agents folder, by relative path. */
  agents?: Record<string, string>;
  env?: Env;
  apis?: number;
  workers?: number;
  /** Gives `stack.postgres`, which a test may stop and start. Needed outside Jest. */
  privatePostgres?: boolean;
  /** The server to make the database in, such as a pooler. */
  postgresUrl?: string;
  /** Statements that fill the database before it is migrated. */
  dump?: string;
}

export interface MemberOptions {
  org?: string;
  email?: string;
  role?: 'OWNER' | 'ADMIN' | 'MEMBER' | 'VIEWER';
  groups?: string[];
  operator?: boolean;
}

export type Stack = Awaited<ReturnType<typeof startStack>>;
export type Member = Awaited<ReturnType<typeof addMember>>;

/**
 * A fresh database, a Redis of its own, and real API and worker processes from dist/. That takes
 * seconds, so prefer `joinSharedStack` where it serves.
 */
export async function startStack(options: StackOptions = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'holdpoint-stack-'));
  const agentsDir = join(folder, 'agents');
  writeFiles(agentsDir, options.agents ?? {});

  const postgres = options.privatePostgres ? await startTestPostgres() : undefined;
  const [databaseUrl, redis] = await Promise.all([
    createDatabase(options.postgresUrl ?? postgres?.url),
    startTestRedis(),
  ]);
  if (options.dump) await sql(databaseUrl, options.dump);
  const database = await connectTo(databaseUrl);
  await databaseLib().migrate(database);

  const env: Env = {
    DATABASE_URL: databaseUrl,
    REDIS_URL: redis.url,
    PORT: '0',
    HOLDPOINT_AGENTS: agentsDir,
    HOLDPOINT_DATA_DIR: join(folder, 'data'),
    HOLDPOINT_SECRET_KEY: randomBytes(32).toString('hex'),
    ...options.env,
  };
  const spawned: Holdpoint[] = [];
  const apis: (Holdpoint & { url: string })[] = [];
  const workers: Holdpoint[] = [];

  const spawn = (args: string[], launch: Launch = {}) => {
    const child = spawnHoldpoint(args, { cwd: folder, ...launch, env: { ...env, ...launch.env } });
    spawned.push(child);
    return child;
  };

  const stack = {
    databaseUrl,
    env,
    agentsDir,
    redis,
    postgres,
    /** The processes that are alive, oldest first. */
    apis,
    workers,
    /** The address of the oldest API that is alive. */
    get url(): string {
      if (!apis[0]) throw new Error('No API is running.');
      return apis[0].url;
    },
    spawn,
    cli: (args: string[], launch?: Launch) => spawn(args, launch).exited,
    sql: (text: string, params?: unknown[]) => sql(databaseUrl, text, params),
    /** What every process has printed, the dead ones too. */
    output: () => spawned.map((child) => child.output()).join('\n'),

    async startApi(env?: Env) {
      const api = spawn(['api'], { env });
      return listWhileAlive(apis, { ...api, url: urlIn(await api.ready()) });
    },

    async startWorker(env?: Env) {
      const worker = spawn(['worker'], { env });
      await worker.ready();
      return listWhileAlive(workers, worker);
    },

    addMember: (member?: MemberOptions): Promise<Member> => addMember(database, stack, member),

    async stop() {
      for (const child of spawned) child.kill('SIGKILL');
      await Promise.all([...spawned.map((child) => child.exited), database.destroy()]);
      await Promise.all([redis.remove(), postgres?.remove()]);
      rmSync(folder, { recursive: true, force: true });
    },
  };

  try {
    await Promise.all([
      ...Array.from({ length: options.apis ?? 1 }, () => stack.startApi()),
      ...Array.from({ length: options.workers ?? 1 }, () => stack.startWorker()),
    ]);
  } catch (error) {
    await stack.stop();
    throw error;
  }
  return stack;
}

export function connectTo(databaseUrl: string) {
  return databaseLib().connect(databaseUrl, { poolSize: 2 });
}

export async function addMember(
  database: DataSource,
  stack: { url: string },
  member: MemberOptions = {},
) {
  const { Provisioning, SignInLinks } = builtLib<typeof import('@holdpoint/tenancy')>('tenancy');
  const email = member.email ?? `member-${randomBytes(4).toString('hex')}@example.com`;
  const added = await new Provisioning(database).addMember({
    organizationName: member.org ?? 'Example',
    email,
    role: member.role ?? 'OWNER',
    groups: member.groups ?? [],
    operator: member.operator ?? false,
  });
  /** Resolves to the whole answer: `{ data, errors }`. */
  const graphql = (query: string, variables?: object) =>
    postGraphql(stack.url, added.token, query, variables);
  /** A new one-time link that signs a browser in as this member. */
  const signInLink = () =>
    new SignInLinks(database).issue({
      url: stack.url,
      email,
      organizationName: added.organizationName,
    });
  return { ...added, email, graphql, signInLink };
}

export async function postGraphql(url: string, token: string, query: string, variables?: object) {
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ query, variables }),
  });
  return JSON.parse(await response.text());
}

function listWhileAlive<Child extends Holdpoint>(list: Child[], child: Child): Child {
  list.push(child);
  void child.exited.then(() => list.splice(list.indexOf(child), 1));
  return child;
}

function writeFiles(folder: string, files: Record<string, string>): void {
  mkdirSync(folder);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}
