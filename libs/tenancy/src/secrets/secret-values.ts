import { Batcher, defineRowSet, type SecretEntity } from '@holdpoint/database';
import { Keyring, type SealedColumn } from '@holdpoint/keys';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

export type SecretIdentity = Pick<SecretEntity, 'organizationId' | 'userId' | 'name' | 'hosts'>;

/** A value that is copied to another row, or whose hosts are edited in the database, stays shut. */
export function purposeOf({ organizationId, userId, name, hosts }: SecretIdentity): string {
  return JSON.stringify(['secret', organizationId, userId, name, hosts]);
}

export const SEALED_SECRETS: SealedColumn<SecretIdentity> = {
  table: 'secrets',
  key: 'id',
  column: 'sealed',
  select: 'organization_id AS "organizationId", user_id AS "userId", name, hosts',
  purposeOf,
};

export interface SecretOwners {
  organizationId: string;
  userId: string;
}

export interface OpenSecret {
  value: string;
  hosts: string[];
}

export type OpenSecrets = Record<'org' | 'user', Map<string, OpenSecret>>;

interface Request extends SecretOwners {
  names: string[];
}

type Row = SecretIdentity & { request: number; sealed: Buffer };

const WANTED = defineRowSet<SecretOwners & { request: number; name: string }>('wanted', {
  request: ['int', (row) => row.request],
  organization_id: ['uuid', (row) => row.organizationId],
  user_id: ['uuid', (row) => row.userId],
  name: ['text', (row) => row.name],
});

const FIND_SECRETS = `
  SELECT wanted.request, s.organization_id AS "organizationId", s.user_id AS "userId",
         s.name, s.hosts, s.sealed
  FROM ${WANTED.sql}
  JOIN secrets s ON s.organization_id = wanted.organization_id AND s.name = wanted.name
    AND (s.user_id IS NULL OR s.user_id = wanted.user_id)`;

/** Opens secrets for a run. It keeps no cache, so a change holds from the next activation. */
@Injectable()
export class SecretValues {
  private readonly reads = new Batcher((requests: Request[]) => this.read(requests));

  constructor(
    private readonly database: DataSource,
    private readonly keyring: Keyring,
  ) {}

  /** A secret that this process's keys cannot open counts as unset. */
  async open(owners: SecretOwners, names: string[]): Promise<OpenSecrets> {
    return names.length === 0 ? createEmptySecrets() : this.reads.add({ ...owners, names });
  }

  private async read(requests: Request[]): Promise<OpenSecrets[]> {
    const wanted = requests.flatMap(({ names, ...owners }, request) =>
      names.map((name) => ({ ...owners, request, name })),
    );
    const results = requests.map(createEmptySecrets);
    for (const row of await this.database.query<Row[]>(FIND_SECRETS, WANTED.parameters(wanted))) {
      const value = this.keyring.open(row.sealed, purposeOf(row));
      const found = results[row.request]?.[row.userId ? 'user' : 'org'];
      if (value !== undefined) found?.set(row.name, { value, hosts: row.hosts });
    }
    return results;
  }
}

function createEmptySecrets(): OpenSecrets {
  return { org: new Map(), user: new Map() };
}
