import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from './database';
import { provideRedis, startTestPostgres } from './servers';
import { offerSharedStack } from './shared-stack';

/** One PostgreSQL serves the whole run. Each stack makes a database of its own in it. */
export default async function globalSetup(): Promise<void> {
  await provideRedis();
  const postgres = await startTestPostgres();
  // A test that crashes PostgreSQL has a server of its own, so this one need not wait for the disk.
  await sql(postgres.url, 'ALTER SYSTEM SET fsync = off');
  await sql(postgres.url, 'SELECT pg_reload_conf()');
  const moduleCache = mkdtempSync(join(tmpdir(), 'holdpoint-modules-'));
  process.env.HOLDPOINT_TEST_POSTGRES = postgres.url;
  process.env.TEST_MODULE_CACHE = moduleCache;
  const sharedStack = await offerSharedStack();

  async function tearDown() {
    await sharedStack.stop();
    await postgres.remove();
    rmSync(moduleCache, { recursive: true, force: true });
  }
  Object.assign(globalThis, { tearDown });
}
