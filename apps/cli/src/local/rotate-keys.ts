import { SEALED_BACKENDS, SEALED_VERSIONS } from '@holdpoint/agents';
import { loadSecretKeys } from '@holdpoint/config';
import { connect } from '@holdpoint/database';
import {
  keepPastKeys,
  Keyring,
  type RotationResult,
  reseal,
  SEALED_PAST_KEYS,
  type SealedColumn,
} from '@holdpoint/keys';
import { retagHeads } from '@holdpoint/runs';
import { SEALED_SECRETS } from '@holdpoint/tenancy';
import { SEALED_WEBHOOKS } from '@holdpoint/webhooks';

const SEALED: SealedColumn<never>[] = [
  SEALED_SECRETS,
  SEALED_VERSIONS,
  SEALED_BACKENDS,
  ...SEALED_WEBHOOKS,
  SEALED_PAST_KEYS,
];

/** Brings everything that depends on a previous secret key under the current one. */
export async function* rotateKeys(databaseUrl: string): AsyncGenerator<RotationResult> {
  const { secretKey, previousSecretKeys } = loadSecretKeys();
  const keyring = new Keyring(secretKey, previousSecretKeys);
  const database = await connect(databaseUrl, { poolSize: 1 });
  try {
    await keepPastKeys(database.manager, keyring);
    for (const column of SEALED) yield await reseal(database, keyring, column);
    yield await retagHeads(database, keyring);
  } finally {
    await database.destroy();
  }
}
