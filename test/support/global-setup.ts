import { provideRedis, startTestPostgres } from './servers';

/** One PostgreSQL serves the whole run. Each test file makes databases of its own in it. */
export default async function globalSetup(): Promise<void> {
  await provideRedis();
  const postgres = await startTestPostgres();
  process.env.HOLDPOINT_TEST_POSTGRES = postgres.url;
  Object.assign(globalThis, { postgres });
}
