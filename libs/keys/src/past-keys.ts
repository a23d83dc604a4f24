import { parsePublicKey, TrustedKeys } from '@holdpoint/core';
import type { DataSource, EntityManager } from 'typeorm';
import type { Keyring } from './keyring';
import type { SealedColumn } from './reseal';

type PublicKeys = ReturnType<Keyring['publicKeys']>;
type Queries = Pick<EntityManager, 'query'>;

/** Public keys are sealed only so that nobody with the database alone can add one of their own. */
export const SEALED_PAST_KEYS: SealedColumn<{ id: string }> = {
  table: 'past_keys',
  key: 'id',
  column: 'sealed',
  select: 'id',
  purposeOf: ({ id }) => purposeOf(id),
};

const KEEP = `
  INSERT INTO past_keys (id, sealed) VALUES ($1, $2)
  ON CONFLICT (id) DO UPDATE SET sealed = excluded.sealed`;

/** Lets what the previous keys signed be checked after those keys are gone. */
export async function keepPastKeys(database: DataSource, keyring: Keyring): Promise<void> {
  for (const { id, key } of keyring.publicKeys().filter(({ current }) => !current)) {
    await database.query(KEEP, [id, keyring.seal(key, purposeOf(id))]);
  }
}

/** The current key first, then every earlier one that is still given or was kept. */
export async function allPublicKeys(database: Queries, keyring: Keyring): Promise<PublicKeys> {
  const rows = await database.query<{ id: string; sealed: Buffer }[]>(
    'SELECT id, sealed FROM past_keys WHERE id <> ALL($1) ORDER BY kept_at DESC',
    [keyring.keyIds],
  );
  const kept = rows.flatMap(({ id, sealed }) => {
    const key = keyring.open(sealed, purposeOf(id));
    return key ? [{ id, key, current: false }] : [];
  });
  return [...keyring.publicKeys(), ...kept];
}

/** Every key that this installation has signed with. A signature by any other is false. */
export async function trustedKeys(database: Queries, keyring: Keyring): Promise<TrustedKeys> {
  const keys = await allPublicKeys(database, keyring);
  return new TrustedKeys(keys.flatMap(({ key }) => parsePublicKey(key) ?? []));
}

function purposeOf(id: string): string {
  return `past-key:${id}`;
}
