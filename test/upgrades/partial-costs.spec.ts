import { connect } from '@holdpoint/database';
import { PartialCosts1800000000073 } from '../../libs/database/src/migrations/1800000000073-partial-costs';
import { createDatabase } from '../support/database';

/** Only the columns that the migration reads. `upgrade.spec.ts` runs it on a release's whole schema. */
const TABLES = `
  CREATE TABLE new_spend (organization_id text, month date, cost_usd numeric);
  CREATE TABLE monthly_spend (LIKE new_spend);
  CREATE TABLE runs (
    organization_id text, id text, parent_id text, input_tokens float8, cost_usd float8,
    updated_at timestamptz DEFAULT '2026-03-31 23:30Z'
  )`;

/** A run's tokens and cost include its sub-agents'. */
const RUNS = `
  INSERT INTO runs VALUES
    ('whole', 'priced', NULL, 20, 2), ('whole', 'priced child', 'priced', 10, 1),
    ('whole', 'free', NULL, 20, 0), ('whole', 'free child', 'free', 10, 0),
    ('whole', 'idle child', 'priced', 0, NULL),
    ('below', 'top', NULL, 30, 2), ('below', 'middle', 'top', 20, 1), ('below', 'unpriced', 'middle', 10, NULL),
    ('above', 'unpriced parent', NULL, 30, 0.3),
    ('above', 'first', 'unpriced parent', 10, 0.1), ('above', 'second', 'unpriced parent', 10, 0.2)`;

test('a stored cost that leaves out unpriced calls becomes unknown, and its month partial', async () => {
  const database = await connect(await createDatabase(), { poolSize: 1 });
  try {
    await database.query(`${TABLES}; ${RUNS}`);
    await database.transaction(({ queryRunner }) =>
      new PartialCosts1800000000073().up(queryRunner!),
    );

    const known = await database.query('SELECT id, cost_usd FROM runs WHERE cost_usd IS NOT NULL');
    expect(Object.fromEntries(known.map(Object.values))).toEqual({
      priced: 2,
      'priced child': 1,
      free: 0,
      'free child': 0,
      first: 0.1,
      second: 0.2,
    });
    const months = 'SELECT organization_id, month::text FROM new_spend WHERE is_partial ORDER BY 1';
    expect((await database.query(months)).map(Object.values)).toEqual([
      ['above', '2026-03-01'],
      ['below', '2026-03-01'],
    ]);
  } finally {
    await database.destroy();
  }
});
