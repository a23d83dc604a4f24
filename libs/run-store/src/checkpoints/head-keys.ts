import { buildHeadStatement } from '@holdpoint/core';
import type { Keyring, RotationResult } from '@holdpoint/keys';
import type { DataSource } from 'typeorm';
import { NIL } from 'uuid';
import { CheckpointChain, getHead, type RunHead } from './checkpoint-chain';

const FIND_BEHIND = `
  SELECT id, organization_id AS "organizationId", erased_at IS NOT NULL AS "isErased",
    head_number AS "headNumber", head_hash AS "headHash", head_tag AS "headTag"
  FROM runs WHERE id > $1 AND substring(head_tag FOR 4) <> decode($2, 'hex')
  ORDER BY id LIMIT 100`;

/** A run that was written to meanwhile keeps the tag of that write. */
const RETAG = 'UPDATE runs SET head_tag = $3 WHERE id = $1 AND head_tag = $2';

/** Has the current key vouch for every run's head, but never for a chain that does not verify. */
export async function retagHeads(database: DataSource, keyring: Keyring): Promise<RotationResult> {
  const chain = new CheckpointChain(keyring);
  const outcome: RotationResult = { name: 'runs', count: 0, left: [] };
  let after: string | undefined = NIL;
  while (after) {
    const runs: (RunHead & { isErased: boolean })[] = await database.query(FIND_BEHIND, [
      after,
      keyring.keyId,
    ]);
    for (const run of runs) {
      const record = await chain.load(database.manager, run);
      if (record.kind === 'altered' || record.kind === 'unreadable') {
        // Once its key is dropped, only the lack of a signed erasure shows that a run was altered.
        const isAltered =
          record.kind === 'altered' || record.checkpoints.every(({ body }) => !body);
        outcome.left.push({
          id: run.id,
          problem: record.problem,
          isSpent: run.isErased && isAltered,
        });
        continue;
      }
      const tag = keyring.computeTag(buildHeadStatement(run, getHead(run)));
      await database.query(RETAG, [run.id, run.headTag, tag]);
      outcome.count++;
    }
    after = runs.at(-1)?.id;
  }
  return outcome;
}

/** A run's tag starts with the id of the key that made it. */
const KEYS_OF_LATEST_RUNS = `
  SELECT encode(substring(head_tag FOR 4), 'hex') AS id FROM runs ORDER BY runs.id DESC LIMIT 100`;

export const WRONG_KEY = {
  cause: "HOLDPOINT_SECRET_KEY is not the key that this database's runs were written with.",
  fix: 'Set it to that key, or list that key in HOLDPOINT_PREVIOUS_SECRET_KEYS.',
};

/** A process with a mistyped key would read nothing old, and write what no other can read. */
export async function isWrongKey(database: DataSource, keyring: Keyring): Promise<boolean> {
  const used = await database.query<{ id: string }[]>(KEYS_OF_LATEST_RUNS);
  return used.length > 0 && !used.some(({ id }) => keyring.has(id));
}
