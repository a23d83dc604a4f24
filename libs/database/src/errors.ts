import { QueryRunnerAlreadyReleasedError, QueryRunnerProviderAlreadyReleasedError } from 'typeorm';

/** SQLSTATE classes: connection, resources, operator intervention, system; then two single codes. */
const AWAY_STATE = /^(08|53|57|58)...$|^25006$|^25P03$/;
const AWAY_SOCKET = /^(ECONN|EPIPE|ETIMEDOUT|EHOST|ENET|ENOTFOUND|EAI_AGAIN)/;
/** What pg raises without a code. */
const AWAY_MESSAGE = /Connection terminated|not queryable|timeout exceeded|Query read timeout/;
/** TypeORM releases a connection that breaks, and says so at its next use. */
const RELEASED = [QueryRunnerAlreadyReleasedError, QueryRunnerProviderAlreadyReleasedError];

/** Whether PostgreSQL could not be reached, or could not serve. A commit may or may not have landed. */
export function isDatabaseAway(error: unknown): boolean {
  if (RELEASED.some((kind) => error instanceof kind)) return true;
  const { code = '', message = '' } = (error ?? {}) as { code?: string; message?: string };
  return AWAY_STATE.test(code) || AWAY_SOCKET.test(code) || AWAY_MESSAGE.test(message);
}

export function violates(error: unknown, constraint: string): boolean {
  return (error as { constraint?: string } | undefined)?.constraint === constraint;
}
