import type { Head } from '@holdpoint/core';
import type { EntityManager } from 'typeorm';
import { type ChangeBody, changeOrigin, extendChanges } from './change';

const PAGE_SIZE = 200;

interface Signature {
  keyId: string | null;
  signature: Buffer | null;
}

export interface StoredChange extends Head, Signature {
  /** The exact text that was hashed. */
  body: string;
}

interface LockedLog {
  organizationId: string;
  head: Head;
  beforeLastSigned: Head;
  now: Date;
}

/** This strength of lock leaves rows that refer to the organization free to be inserted. */
const LOCK = 'SELECT FROM organizations WHERE id = $1 FOR NO KEY UPDATE';

const LAST = `
  SELECT number, hash, greatest(recorded_at, clock_timestamp()) AS now
  FROM audit_changes WHERE organization_id = $1 ORDER BY number DESC LIMIT 1`;

const BEFORE_LAST_SIGNED = `
  SELECT number, hash FROM audit_changes
  WHERE organization_id = $1 AND number = (
    SELECT max(number) - 1 FROM audit_changes WHERE organization_id = $1 AND signature IS NOT NULL)`;

const READ = `
  SELECT number, hash, body, key_id AS "keyId", signature FROM audit_changes
  WHERE organization_id = $1 AND number > $2 ORDER BY number LIMIT ${PAGE_SIZE}`;

const APPEND = `
  INSERT INTO audit_changes (organization_id, number, recorded_at, hash, body, key_id, signature)
  VALUES ($1, $2, $3, $4, $5, $6, $7)`;

export async function lockLog(manager: EntityManager, organizationId: string): Promise<LockedLog> {
  await manager.query(LOCK, [organizationId]);
  const origin = changeOrigin(organizationId);
  const [last] = await manager.query<(Head & { now: Date })[]>(LAST, [organizationId]);
  const [before] = await manager.query<Head[]>(BEFORE_LAST_SIGNED, [organizationId]);
  const { now } = last ?? (await manager.query<[{ now: Date }]>('SELECT now()'))[0];
  return { organizationId, head: last ?? origin, beforeLastSigned: before ?? origin, now };
}

export async function appendChange(
  manager: EntityManager,
  { organizationId, head, now }: LockedLog,
  content: Omit<ChangeBody, 'at'>,
  sign: (head: Head) => Signature,
): Promise<void> {
  const body = JSON.stringify({ at: now.getTime(), ...content } satisfies ChangeBody);
  const next = extendChanges(head, body);
  const { keyId, signature } = sign(next);
  await manager.query(APPEND, [
    organizationId,
    next.number,
    now,
    next.hash,
    body,
    keyId,
    signature,
  ]);
}

export async function* readChanges(
  manager: EntityManager,
  organizationId: string,
  after: number,
): AsyncGenerator<StoredChange> {
  for (let from = after; ; from += PAGE_SIZE) {
    const page = await manager.query<StoredChange[]>(READ, [organizationId, from]);
    yield* page;
    if (page.length < PAGE_SIZE) return;
  }
}
