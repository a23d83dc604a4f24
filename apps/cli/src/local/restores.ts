import { liftRestore, recordRestore } from '@holdpoint/runs';
import { withDatabase } from './with-database';

export const markRestored = (url: string) => withDatabase(url, recordRestore);

export const confirmNothingLost = (url: string) => withDatabase(url, liftRestore);
