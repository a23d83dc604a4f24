import { applyDecorators, HttpCode, type PipeTransform, UsePipes } from '@nestjs/common';
import { RouteSchema } from '@nestjs/platform-fastify';
import type { z } from 'zod';
import { parseRequest } from '../errors/parse-request';

/** What the OpenAPI page cannot read from a route's method, path and permission. */
export interface Operation {
  id: string;
  summary: string;
  header?: 'Idempotency-Key' | 'Last-Event-ID';
  query?: z.ZodObject;
  body?: z.ZodType | 'file';
  status?: number;
  response: z.ZodType | 'stream' | 'file';
  /** When the response is a 204 instead. */
  noContent?: string;
}

declare module 'fastify' {
  interface FastifySchema {
    operation?: Operation;
  }
}

/**
 * Describes a route and makes it keep to that: it sets the status, and parses the handler's
 * `@Body()` and `@Query()` with the schemas that the page shows.
 */
export function Operation(operation: Operation): MethodDecorator {
  const parse: PipeTransform = {
    transform(value: unknown, { type, data: property }) {
      const schema = type === 'body' || type === 'query' ? operation[type] : undefined;
      return typeof schema === 'object' && !property ? parseRequest(schema, value) : value;
    },
  };
  return applyDecorators(
    RouteSchema({ operation }),
    HttpCode(operation.status ?? 200),
    UsePipes(parse),
  );
}
