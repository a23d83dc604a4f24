import { isNestedDeeperThan, type Json, LIMITS } from '@holdpoint/core';
import { registerEnumType } from '@nestjs/graphql';
import { isISO8601, isRFC3339 } from 'class-validator';
import { GraphQLError, GraphQLScalarType, valueFromASTUntyped } from 'graphql';

export const Datetime = new GraphQLScalarType<Date, string>({
  name: 'Datetime',
  description: 'An RFC 3339 time with its zone, such as 2030-01-31T09:00:00Z.',
  serialize: (time) => new Date(time as Date | string | number).toISOString(),
  parseValue(text) {
    // The strict check refuses days such as 30 February, which `Date` would roll over.
    const isTime = typeof text === 'string' && isRFC3339(text) && isISO8601(text, { strict: true });
    const time = new Date(isTime ? text : NaN);
    if (Number.isNaN(time.getTime())) {
      throw new GraphQLError('Expected a time with its zone, such as 2030-01-31T09:00:00Z.');
    }
    return time;
  },
});

export const CursorKey = new GraphQLScalarType<string, string>({
  name: 'CursorKey',
  description: 'A place in a list. Pass it back as it came.',
  parseValue(cursor) {
    if (typeof cursor !== 'string') throw new GraphQLError('Expected a cursor, which is a string.');
    return cursor;
  },
});

export const JsonScalar = new GraphQLScalarType<Json, Json>({
  name: 'JSON',
  description: 'Any JSON value.',
  parseValue: enforceNestingLimit,
  // Through text, because a literal's objects come without a prototype.
  parseLiteral: (node, variables) =>
    enforceNestingLimit(JSON.parse(JSON.stringify(valueFromASTUntyped(node, variables) ?? null))),
});

function enforceNestingLimit(value: unknown): Json {
  if (isNestedDeeperThan(value, LIMITS.nesting)) {
    throw new GraphQLError(`JSON may be nested at most ${LIMITS.nesting} levels deep.`);
  }
  return value as Json;
}

/** A GraphQL enum for a union of strings. */
export function createEnumType(name: string, values: readonly string[]): object {
  const members = Object.fromEntries(values.map((value) => [value, value]));
  registerEnumType(members, { name });
  return members;
}
