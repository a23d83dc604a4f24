import type { DataSource } from 'typeorm';
import type { Keyring } from './keyring';

const BATCH = 100;

/** A column of sealed values, as its owner describes it for a rotation. */
export interface SealedColumn<Row> {
  table: string;
  /** The table's primary key. */
  key: string;
  column: string;
  /** What `purposeOf` reads, as a select list. */
  select: string;
  purposeOf(row: Row): string;
}

/** What a rotation brought under the current key, and what it could not. */
export interface RotationResult {
  name: string;
  count: number;
  /** `isSpent` marks what holds nothing that the previous key could still save. */
  left: { id: string; problem: string; isSpent?: boolean }[];
}

/** Seals anew what a previous key sealed. A value that is replaced meanwhile stays as replaced. */
export async function reseal<Row>(
  database: DataSource,
  keyring: Keyring,
  sealed: SealedColumn<Row>,
): Promise<RotationResult> {
  const { table, key, column, select } = sealed;
  const find = `
    SELECT ${key}::text AS "rowKey", ${column} AS box, ${select} FROM ${table}
    WHERE substring(${column} FOR 4) <> decode($1, 'hex') AND ${key}::text <> ALL($2)
    LIMIT ${BATCH}`;
  const replace = `UPDATE ${table} SET ${column} = $3 WHERE ${key} = $1 AND ${column} = $2`;

  const name = column === 'sealed' ? table : `${table}.${column}`;
  const outcome: RotationResult = { name, count: 0, left: [] };
  for (;;) {
    const rows = await database.query<(Row & { rowKey: string; box: Buffer })[]>(find, [
      keyring.keyId,
      outcome.left.map(({ id }) => id),
    ]);
    if (rows.length === 0) return outcome;
    for (const row of rows) {
      const purpose = sealed.purposeOf(row);
      const text = keyring.open(row.box, purpose);
      if (text === undefined) {
        outcome.left.push({ id: row.rowKey, problem: 'none of the given keys opens it' });
        continue;
      }
      await database.query(replace, [row.rowKey, row.box, keyring.seal(text, purpose)]);
      outcome.count++;
    }
  }
}
