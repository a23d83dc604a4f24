import type { RunStatus } from '@holdpoint/core';

export interface Checkpoint {
  runId: string;
  number: number;
  format: number;
  hash: Buffer;
  /** Erasure replaces the salt and the body with their digest. */
  salt: Buffer | null;
  body: Buffer | null;
  digest: Buffer | null;
  signedStatus: RunStatus | null;
  keyId: string | null;
  signature: Buffer | null;
}

/** A checkpoint that is about to become its run's head. */
export interface NewCheckpoint extends Checkpoint {
  tag: Buffer;
}

export const CHECKPOINT_SELECT = `
  c.run_id AS "runId", c.number, c.format, c.hash, c.salt, c.body, c.digest,
  c.signed_status AS "signedStatus", c.key_id AS "keyId", c.signature`;

export const CHECKPOINT_INSERT =
  'run_id, number, format, hash, salt, body, signed_status, key_id, signature';

/** For a `rowSet` of anything that carries a new checkpoint. */
export const NEW_CHECKPOINT_COLUMNS = {
  run_id: column('uuid', 'runId'),
  number: column('integer', 'number'),
  format: column('smallint', 'format'),
  hash: column('bytea', 'hash'),
  salt: column('bytea', 'salt'),
  body: column('bytea', 'body'),
  signed_status: column('text', 'signedStatus'),
  key_id: column('text', 'keyId'),
  signature: column('bytea', 'signature'),
  tag: column('bytea', 'tag'),
};

function column(type: string, field: keyof NewCheckpoint) {
  return [type, ({ checkpoint }: { checkpoint: NewCheckpoint }) => checkpoint[field]] as const;
}
