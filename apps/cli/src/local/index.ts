export { findDatabaseUrl, findLocalServer, findPublicUrl } from './server-file';
