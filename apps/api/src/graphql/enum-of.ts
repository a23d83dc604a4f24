import { registerEnumType } from '@nestjs/graphql';

/** A GraphQL enum for a union of strings. */
export function enumOf(name: string, values: readonly string[]): object {
  const members = Object.fromEntries(values.map((value) => [value, value]));
  registerEnumType(members, { name });
  return members;
}
