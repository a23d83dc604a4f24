import { types } from 'node:util';
import { isPlainObject } from '@holdpoint/core';

/** The paths of the values that JSON drops, or writes as `null` or `{}`: no approver would see them. */
export function hiddenIn(value: unknown, path: string[] = [], seen = new Set<object>()): string[] {
  if (isHidden(value)) return [path.join('.')];
  if (typeof value !== 'object' || value === null || 'toJSON' in value || seen.has(value))
    return [];
  seen.add(value);
  return entriesOf(value).flatMap(([key, inner]) => hiddenIn(inner, [...path, String(key)], seen));
}

function isHidden(value: unknown): boolean {
  if (typeof value === 'number' || types.isDate(value)) return !Number.isFinite(Number(value));
  if (typeof value === 'function' || typeof value === 'symbol') return true;
  if (typeof value !== 'object' || value === null) return false;
  const isContainer = Array.isArray(value) || types.isMap(value) || types.isSet(value);
  if (isContainer || isPlainObject(value) || 'toJSON' in value) return false;
  return Object.keys(value).length === 0;
}

function entriesOf(value: object): [unknown, unknown][] {
  if (types.isMap(value)) return [...value];
  return Object.entries(types.isSet(value) ? [...value] : value);
}
