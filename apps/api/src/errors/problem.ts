import { formatBytes, LIMITS, Refusal, type RefusalCode } from '@holdpoint/core';
import { isDatabaseAway } from '@holdpoint/database';
import { HttpException, Logger } from '@nestjs/common';
import { GraphQLError } from 'graphql';
import { v7 as uuid } from 'uuid';

const STATUS: Record<RefusalCode, number> = {
  INVALID: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  RATE_LIMITED: 429,
  UNAVAILABLE: 503,
};

const logger = new Logger('Api');

/** All that a caller is told of a failure. */
export interface Problem {
  code: RefusalCode | 'INTERNAL';
  status: number;
  message: string;
}

/** A fault that nobody expected is logged, and the caller gets only a reference to that line. */
export function problemOf(error: unknown): Problem {
  if (error instanceof Refusal) return refused(error.code, error.message);
  if (error instanceof GraphQLError) {
    // Without a path it is about the document or its variables. With one, a field failed.
    if (!error.path) return refused('INVALID', error.message);
    if (error.originalError) return problemOf(error.originalError);
  }
  if (error instanceof HttpException && error.getStatus() < 500) return malformedRequest(error);
  if (isDatabaseAway(error)) return refused('UNAVAILABLE', 'The database is away. Try again.');

  const reference = uuid();
  logger.error({ err: error, reference }, 'A request failed');
  const message = `The server failed. Its log has the cause, under the reference ${reference}.`;
  return { code: 'INTERNAL', status: 500, message };
}

function refused(code: RefusalCode, message: string): Problem {
  return { code, status: STATUS[code], message };
}

function malformedRequest(error: HttpException): Problem {
  const status = error.getStatus();
  if (status === 404) return refused('NOT_FOUND', 'There is no such route.');
  const message =
    status === 413
      ? `The request body is larger than the limit of ${formatBytes(LIMITS.requestBytes)}.`
      : error.message;
  return { code: 'INVALID', status, message };
}
