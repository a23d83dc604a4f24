import { parsePublicKey, TrustedKeys } from '@holdpoint/core';
import { PastKeyEntity } from '@holdpoint/database';
import { type EntityManager, In, Not } from 'typeorm';
import type { Keyring } from './keyring';
import type { SealedColumn } from './reseal';

type PublicKeys = ReturnType<Keyring['publicKeys']>;

export const SEALED_PAST_KEYS: SealedColumn<{ id: string }> = {
  table: 'past_keys',
  key: 'id',
  column: 'sealed',
  select: 'id',
  purposeOf: ({ id }) => purposeOf(id),
};

/** Lets what the previous keys signed be checked after those keys are gone. */
export async function keepPastKeys(manager: EntityManager, keyring: Keyring): Promise<void> {
  for (const { id, key } of keyring.publicKeys().filter(({ current }) => !current)) {
    await manager.upsert(PastKeyEntity, { id, sealed: keyring.seal(key, purposeOf(id)) }, ['id']);
  }
}

/** The current key first, then every earlier one that is still given or was kept. */
export async function allPublicKeys(manager: EntityManager, keyring: Keyring): Promise<PublicKeys> {
  const rows = await manager.find(PastKeyEntity, {
    where: { id: Not(In(keyring.keyIds)) },
    order: { keptAt: 'DESC' },
  });
  const kept = rows.flatMap(({ id, sealed }) => {
    const key = keyring.open(sealed, purposeOf(id));
    return key ? [{ id, key, current: false }] : [];
  });
  return [...keyring.publicKeys(), ...kept];
}

/** Every key that this installation has signed with. A signature by any other is false. */
export async function trustedKeys(manager: EntityManager, keyring: Keyring): Promise<TrustedKeys> {
  const keys = await allPublicKeys(manager, keyring);
  return new TrustedKeys(keys.flatMap(({ key }) => parsePublicKey(key) ?? []));
}

function purposeOf(id: string): string {
  return `past-key:${id}`;
}
