export { Batcher } from './batcher';
export { connect, migrate, listPendingMigrations } from './connect';
export { encodeCursor } from './cursor';
export { DatabaseModule } from './database.module';
export * from './entities';
export {
  DEFAULT_PAGE_SIZE,
  type Page,
  type PageRequest,
  getPageSize,
  readPage,
} from './keyset-page';
export {
  dropSilentConnections,
  isDatabaseAway,
  reportOutage,
  retryWhileDatabaseIsDown,
} from './outages';
export { ForeignDatabase, refuseForeignDatabase } from './ownership';
export { prepareStatement, type Prepared } from './prepared';
export { toOpaqueArraySql, LOCK_HOLDER_TIMEOUT, defineRowSet, selectList, violates } from './sql';
