import type { DataSource, EntityTarget, ObjectLiteral } from 'typeorm';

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
