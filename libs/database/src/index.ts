export { Batcher } from './batcher';
export { connect, migrate, pendingMigrations } from './connect';
export { encodeCursor } from './cursor';
export { DatabaseModule } from './database.module';
export * from './entities';
export { DEFAULT_PAGE_SIZE, type Page, type PageRequest, pageSize, readPage } from './keyset-page';
export {
  dropSilentConnections,
  isDatabaseAway,
  reportOutage,
  retryWhileDatabaseIsDown,
} from './outages';
export { ForeignDatabase, refuseForeignDatabase } from './ownership';
export { prepared, type Prepared } from './prepared';
export { anyLength, LOCK_HOLDER_TIMEOUT, rowSet, selectList, violates } from './sql';
