export { findDatabaseUrl, findLocalServer } from './server-file';
