import { PastKeyEntity } from '@holdpoint/database';
import { keepPastKeys, Keyring } from '@holdpoint/keys';
import { AuditLog } from './audit-log';
import { changeOrigin, changeStatement, extendChanges } from './change';

const [PAST, CURRENT, FOREIGN] = ['p', 'c', 'f'].map((letter) => letter.repeat(32));

function changeBy(secretKey, by: object | null = { id: 'user' }) {
  const keyring = new Keyring(secretKey);
  const body = JSON.stringify({ at: 1, by, change: { type: 'agent_deleted', name: 'desk' } });
  const head = extendChanges(changeOrigin('org'), body);
  const { keyId } = keyring;
  return { ...head, body, keyId, signature: keyring.sign(changeStatement('org', head, keyId)) };
}

/** Verifies a log of one change, after a rotation that left only the past key's public half. */
async function verify(change) {
  const kept = [];
  const keeper = { upsert: (_, key) => kept.push(key) };
  await keepPastKeys(keeper as never, new Keyring(CURRENT, [PAST]));
  const manager = { find: (entity) => (entity === PastKeyEntity ? kept : [change]) };
  return (await new AuditLog(new Keyring(CURRENT)).readVerified(manager as never, 'org').next())
    .value;
}

test.each([
  ['the current key', changeBy(CURRENT)],
  ['a kept past key', changeBy(PAST)],
  ['nobody, and naming nobody,', { ...changeBy(CURRENT, null), keyId: null, signature: null }],
])('a change signed by %s verifies', async (_, change) => {
  expect(await verify(change)).toEqual(change);
});

test.each([
  ['a key that was never ours', changeBy(FOREIGN)],
  ["a past key's id and a false signature", { ...changeBy(PAST), signature: Buffer.alloc(64) }],
  ['a signature and no key id', { ...changeBy(FOREIGN, null), keyId: null }],
])('a change with %s counts as altered', async (_, change) => {
  await expect(verify(change)).rejects.toThrow('change 1 was altered');
});
