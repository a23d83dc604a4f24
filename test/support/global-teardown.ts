import type { TestPostgres } from './servers';

export default async function globalTeardown(): Promise<void> {
  await (globalThis as { postgres?: TestPostgres }).postgres?.remove();
}
