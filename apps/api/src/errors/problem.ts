import { formatBytes, type JsonObject, LIMITS, Refusal, type RefusalCode } from '@holdpoint/core';
import { isDatabaseAway, reportOutage } from '@holdpoint/database';
import { HttpException, Logger } from '@nestjs/common';
import type { FastifyError } from 'fastify';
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

export const NO_SUCH_ROUTE = 'There is no such route.';

/** A message may quote the request. */
const MESSAGE_CHARACTERS = 2000;

const logger = new Logger('Api');

/** All that a caller is told of a failure. */
export interface Problem {
  code: RefusalCode | 'INTERNAL';
  status: number;
  message: string;
  details?: JsonObject;
}

export function toProblem(error: unknown, bodyLimit: number = LIMITS.requestBytes): Problem {
  if (error instanceof Refusal)
    return { ...createRefusalProblem(error.code, error.message), details: error.details };
  if (error instanceof GraphQLError) return toGraphqlProblem(error);
  const status = findFrameworkStatus(error);
  if (status !== undefined && status < 500)
    return toMalformedRequestProblem(status, error as Error, bodyLimit);
  if (!isDatabaseAway(error)) return reportUnexpectedError(error);
  reportOutage(error);
  return createRefusalProblem('UNAVAILABLE', 'The database is away. Try again.');
}

/** An error with a path comes from a field. One without is about the document or its variables. */
function toGraphqlProblem(error: GraphQLError): Problem {
  let cause: Error | undefined = error;
  while (cause instanceof GraphQLError) cause = cause.originalError;
  if (error.path) return cause ? toProblem(cause) : reportUnexpectedError(error);
  if (!cause) return createRefusalProblem('INVALID', error.message);
  // The parser is recursive, and has run out of stack.
  if (cause instanceof RangeError)
    return createRefusalProblem('INVALID', 'The operation is nested too deeply.');
  return toProblem(cause);
}

function findFrameworkStatus(error: unknown): number | undefined {
  if (error instanceof HttpException) return error.getStatus();
  const { name, statusCode } = Object(error) as Partial<FastifyError>;
  return name === 'FastifyError' ? statusCode : undefined;
}

/** The cause is logged, and the caller gets only a reference to that line. */
function reportUnexpectedError(error: unknown): Problem {
  const reference = uuid();
  logger.error({ err: error, reference }, 'A request failed');
  const message = `The server failed. Its log has the cause, under the reference ${reference}.`;
  return { code: 'INTERNAL', status: 500, message };
}

function createRefusalProblem(code: RefusalCode, message: string): Problem {
  return { code, status: STATUS[code], message: truncateMiddle(message) };
}

function truncateMiddle(text: string): string {
  if (text.length <= MESSAGE_CHARACTERS) return text;
  const half = MESSAGE_CHARACTERS / 2;
  return `${text.slice(0, half)}…${text.slice(-half)}`.toWellFormed();
}

function toMalformedRequestProblem(status: number, error: Error, bodyLimit: number): Problem {
  if (status === 404) return createRefusalProblem('NOT_FOUND', NO_SUCH_ROUTE);
  const messages: Partial<Record<number, string>> = {
    413: `The request body is larger than the limit of ${formatBytes(bodyLimit)}.`,
    415: 'Send the body with Content-Type: application/json.',
  };
  return { code: 'INVALID', status, message: messages[status] ?? error.message };
}
