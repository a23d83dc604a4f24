// The entry for `holdpoint audit verify`. Unlike the index, it loads neither Nest nor TypeORM.
export { readLines } from './export/read-lines';
export { type ExportVerdict, verifyExport } from './export/verify-export';
