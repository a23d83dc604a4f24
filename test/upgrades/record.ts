import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { builtLib } from '../support/built-lib';
import { runsOf } from '../support/runs';
import { type Stack, startStack } from '../support/stack';
import { fillDatabase } from './fill-database';
import { type Facts, graphqlSchema, migrationDigests, openApiPage, RELEASES } from './release';
import { AGENTS, type Shop, startShop } from './shop';

const { Keyring } = builtLib<typeof import('@holdpoint/keys')>('keys');

const SECRET_KEY = 'the-key-of-a-test-database-and-of-nothing-else';

/** Comments, psql's own commands, and a setting that PostgreSQL has only since 17. */
const UNPORTABLE = /^(--.*|\\(un)?restrict .*|SET transaction_timeout .*)?\n/gm;

async function main(): Promise<void> {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  const folder = relative('.', join(RELEASES, version));
  if (existsSync(folder) && !process.argv.includes('--replace')) {
    throw new Error(
      `${folder} exists. Raise the version in package.json or, if it is not yet released, add -- --replace.`,
    );
  }
  const shop = await startShop();
  const env = { ...shop.env, HOLDPOINT_SECRET_KEY: SECRET_KEY };
  const stack = await startStack({ agents: AGENTS, env, privatePostgres: true });
  try {
    const files = await record(stack, shop);
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    console.log(`Wrote ${folder}`);
  } finally {
    await Promise.all([stack.stop(), shop.close()]);
  }
}

async function record(stack: Stack, shop: Shop): Promise<Record<string, string>> {
  const { requester, approver, webhook, ids } = await fillDatabase(stack, shop);
  const runs = runsOf(requester);
  const facts: Facts = {
    secretKey: SECRET_KEY,
    publicKey: String(new Keyring(SECRET_KEY).listPublicKeys()[0]?.key),
    organizationId: requester.organizationId,
    tokens: { requester: requester.token, approver: approver.token },
    webhook,
    runs: {},
    keys: {},
  };
  for (const [message, id] of Object.entries(ids)) {
    facts.runs[message] = { id, status: (await runs.get(id)).status };
  }
  const env = { HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: requester.token };
  const exported = await stack.cli(['audit', 'export', ids.completed], { env });
  await hideAgentsFolder(stack);
  const database = dump(stack.databaseUrl);

  // Life goes on after a backup, and the dump knows nothing of it.
  shop.mend();
  await stack.startWorker();
  for (const id of [ids.approved, ids.queued]) await runs.until(id, 'COMPLETED');
  for (const message of ['sending', 'approved', 'queued']) facts.keys[message] = shop.keys(message);

  return {
    'database.sql': database,
    'export.jsonl': exported.stdout,
    'facts.json': json(facts),
    'migrations.json': json(migrationDigests()),
    'openapi.json': json(await openApiPage(stack.url)),
    'schema.graphql': graphqlSchema(),
  };
}

/** A version is sealed with the path that it was read from, and the dump's key is no secret. */
async function hideAgentsFolder(stack: Stack): Promise<void> {
  const keyring = new Keyring(SECRET_KEY);
  for (const { version, sealed } of await stack.sql('SELECT * FROM agent_versions')) {
    const purpose = `agent-version:${version}`;
    const text = keyring.open(sealed, purpose)?.replaceAll(stack.agentsDir, '/srv/agents');
    if (!text) throw new Error(`The agent version ${version} does not open.`);
    await stack.sql('UPDATE agent_versions SET sealed = $2 WHERE version = $1', [
      version,
      keyring.seal(text, purpose),
    ]);
  }
}

/** As plain statements, which need no psql to restore them. */
function dump(databaseUrl: string): string {
  const args = ['--inserts', '--no-owner', '--no-privileges', databaseUrl];
  return execFileSync('pg_dump', args, { encoding: 'utf8' }).replace(UNPORTABLE, '');
}

function json(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

main().catch((error: Error) => {
  console.error(error.cause ? error : error.message);
  process.exitCode = 1;
});
