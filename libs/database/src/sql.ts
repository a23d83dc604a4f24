import type { DataSource, EntityTarget, ObjectLiteral } from 'typeorm';

/** A process that freezes while it holds a lock must not hold up a takeover. */
export const LOCK_HOLDER_TIMEOUT = `set_config('idle_in_transaction_session_timeout', '5s', true)`;

/**
 * An array parameter whose length the planner cannot see. Where it can, it finds a plan for one
 * element cheaper than the plan that it has kept, and so plans anew each time.
 */
export function toOpaqueArraySql(parameter: string, type: string): string {
  return `(SELECT ${parameter}::${type}[])::${type}[]`;
}

type Columns<Row> = Record<string, readonly [type: string, read: (row: Row) => unknown]>;

/**
 * Many rows as one table in a statement, with one array parameter for each column. The statement's
 * text is then the same for any number of rows.
 */
export function defineRowSet<Row>(alias: string, columns: Columns<Row>) {
  const entries = Object.entries(columns);
  // The planner expects as many rows as the longest array has, so it is enough to hide one.
  const arrays = entries.map(([, [type]], index) =>
    index === 0 ? toOpaqueArraySql('$1', type) : `$${index + 1}::${type}[]`,
  );
  return {
    sql: `unnest(${arrays.join(', ')}) AS ${alias} (${Object.keys(columns).join(', ')})`,
    parameters: (rows: Row[]): unknown[][] => entries.map(([, [, read]]) => rows.map(read)),
  };
}

/** An entity's columns under their property names, so that hand-written SQL returns entities. */
export function selectList(
  database: DataSource,
  entity: EntityTarget<ObjectLiteral>,
  alias: string,
): string {
  return database
    .getMetadata(entity)
    .columns.map(
      ({ databaseName, propertyName }) => `${alias}.${databaseName} AS "${propertyName}"`,
    )
    .join(', ');
}

export function violates(error: unknown, constraint: string): boolean {
  return (error as { constraint?: string } | undefined)?.constraint === constraint;
}
