import { type JsonObject, templateValue } from '@holdpoint/core';

/** No request can be made from these values, so none is sent. */
export class Unsendable extends Error {
  constructor(
    readonly code: 'invalid_arguments' | 'invalid_tool',
    message: string,
  ) {
    super(message);
  }
}

export function requiredValue(scope: JsonObject, path: string[]): string {
  const value = templateValue(scope, path);
  if (value !== undefined) return value.toWellFormed();
  throw new Unsendable('invalid_arguments', `The request needs a value for ${path.join('.')}.`);
}

/** An argument may be left out. The user and the context may scope the request, so they may not. */
export function optionalArgument(scope: JsonObject, path: string[]): string {
  return path[0] === 'args'
    ? (templateValue(scope, path)?.toWellFormed() ?? '')
    : requiredValue(scope, path);
}
