import { parsePublicKey, TrustedKeys } from '@holdpoint/core';
import { PastKeyEntity } from '@holdpoint/database';
import { type EntityManager, In, Not } from 'typeorm';
import type { Keyring } from './keyring';
import type { SealedColumn } from './reseal';

type PublicKeys = ReturnType<Keyring['listPublicKeys']>;

export const SEALED_PAST_KEYS: SealedColumn<{ id: string }> = {
  table: 'past_keys',
  key: 'id',
  column: 'sealed',
  select: 'id',
  purposeOf: ({ id }) => toSealPurpose(id),
};

/** Lets what the previous keys signed be checked after those keys are gone. */
export async function keepPastKeys(manager: EntityManager, keyring: Keyring): Promise<void> {
  for (const { id, key } of keyring.listPublicKeys().filter(({ current }) => !current)) {
    await manager.upsert(PastKeyEntity, { id, sealed: keyring.seal(key, toSealPurpose(id)) }, [
      'id',
    ]);
  }
}

/** The current key first, then every earlier one that is still given or was kept. */
export async function listAllPublicKeys(
  manager: EntityManager,
  keyring: Keyring,
): Promise<PublicKeys> {
  const rows = await manager.find(PastKeyEntity, {
    where: { id: Not(In(keyring.keyIds)) },
    order: { keptAt: 'DESC' },
  });
  const kept = rows.flatMap(({ id, sealed }) => {
    const key = keyring.open(sealed, toSealPurpose(id));
    return key ? [{ id, key, current: false }] : [];
  });
  return [...keyring.listPublicKeys(), ...kept];
}

/** Every key that this installation has signed with. A signature by any other is false. */
export async function loadTrustedKeys(
  manager: EntityManager,
  keyring: Keyring,
): Promise<TrustedKeys> {
  const keys = await listAllPublicKeys(manager, keyring);
  return new TrustedKeys(keys.flatMap(({ key }) => parsePublicKey(key) ?? []));
}

function toSealPurpose(id: string): string {
  return `past-key:${id}`;
}
