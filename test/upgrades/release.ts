import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(__dirname, '../..');
const MIGRATIONS = join(ROOT, 'libs/database/src/migrations');
export const RELEASES = join(__dirname, 'releases');

/** What the people who used a release know about its database. The secrets guard nothing else. */
export interface Facts {
  secretKey: string;
  publicKey: string;
  organizationId: string;
  tokens: { requester: string; approver: string };
  webhook: { id: string; secret: string };
  /** By their message. */
  runs: Record<string, { id: string; status: string }>;
  /** The idempotency keys that the shop got, by message. It got some only after the dump. */
  keys: Record<string, unknown[]>;
}

export function recordedReleases() {
  return readdirSync(RELEASES).map((version) => ({
    version,
    read: (file: string) => readFileSync(join(RELEASES, version, file), 'utf8'),
  }));
}

export function graphqlSchema(): string {
  return readFileSync(join(ROOT, 'apps/api/schema.graphql'), 'utf8');
}

export async function openApiPage(apiUrl: string) {
  return JSON.parse(await (await fetch(`${apiUrl}/v1/openapi.json`)).text());
}

/** By file name, in the order in which they run. */
export function migrationDigests(): Record<string, string> {
  const digestOf = (file: string) =>
    createHash('sha256')
      .update(readFileSync(join(MIGRATIONS, file), 'utf8').replaceAll('\r\n', '\n'))
      .digest('hex');
  const files = readdirSync(MIGRATIONS).sort();
  return Object.fromEntries(files.map((file) => [file, digestOf(file)]));
}
