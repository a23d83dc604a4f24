import { migrate } from '@holdpoint/database';
import { withDatabase } from './with-database';

export function applyMigrations(url: string): Promise<string[]> {
  return withDatabase(url, migrate);
}
