import { anyLength } from './prepared';

type Columns<Row> = Record<string, readonly [type: string, read: (row: Row) => unknown]>;

/**
 * Many rows as one table in a statement, with one array parameter for each column. The statement's
 * text is then the same for any number of rows.
 */
export function rowSet<Row>(alias: string, columns: Columns<Row>) {
  const entries = Object.entries(columns);
  // The planner expects as many rows as the longest array has, so it is enough to hide one.
  const arrays = entries.map(([, [type]], index) =>
    index === 0 ? anyLength('$1', type) : `$${index + 1}::${type}[]`,
  );
  return {
    sql: `unnest(${arrays.join(', ')}) AS ${alias} (${Object.keys(columns).join(', ')})`,
    parameters: (rows: Row[]): unknown[][] => entries.map(([, [, read]]) => rows.map(read)),
  };
}
