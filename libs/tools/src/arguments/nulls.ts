import { isJsonObject, type Json, type JsonObject } from '@holdpoint/core';
import type { ErrorObject, ValidateFunction } from 'ajv';

/** Each second look validates the whole value again. */
const MAX_SECOND_LOOKS = 32;
/** Defined and not assigned, because the key may be `__proto__`. */
const NULL_PROPERTY = { value: null, enumerable: true, writable: true, configurable: true };

/**
 * Models write null for what they mean to leave out. This removes the null properties that the
 * last validation complained of, which follows `$ref` and unions exactly as the validator does.
 */
export function stripRefusedNulls(args: JsonObject, validate: ValidateFunction): void {
  const removed: [JsonObject, string][] = [];
  for (const path of (validate.errors ?? []).map(pathOf)) {
    const key = path.at(-1) ?? '';
    const parent = path.slice(0, -1).reduce<Json | undefined>(childOf, args);
    if (isJsonObject(parent) && childOf(parent, key) === null) {
      Reflect.deleteProperty(parent, key);
      removed.push([parent, key]);
    }
  }
  // A union's other branches also complain, of nulls that the fitting branch allows. Those go
  // back one at a time, where that leaves the value valid or brings it closer.
  const problems = () => (validate(args) ? 0 : (validate.errors?.length ?? 0));
  let fewest = problems();
  for (const [parent, key] of removed.slice(0, MAX_SECOND_LOOKS)) {
    Object.defineProperty(parent, key, NULL_PROPERTY);
    const count = problems();
    if (count === 0 || count < fewest) fewest = count;
    else Reflect.deleteProperty(parent, key);
  }
}

/** The keys that lead to the value that an error is about. */
export function pathOf({ instancePath, params }: ErrorObject): string[] {
  const keys = instancePath.split('/').slice(1);
  const path = keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  const unwanted: unknown = params.additionalProperty ?? params.unevaluatedProperty;
  return typeof unwanted === 'string' ? [...path, unwanted] : path;
}

function childOf(value: Json | undefined, key: string): Json | undefined {
  if (Array.isArray(value)) return value[Number(key)];
  return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}
