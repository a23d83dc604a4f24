import type { Json } from '@holdpoint/client';
import { isDeepStrictEqual } from 'node:util';
import { dim, styled, type Line } from './line';
import { printableJson } from './printable';

/** One line for each value that an edit changed, added or removed. */
export function describeEdit(before: Json | undefined, after: Json | undefined, path = ''): Line[] {
  if (isDeepStrictEqual(before, after)) return [];
  const [old, edited] = [fieldsOf(before), fieldsOf(after)];
  if (!old || !edited) {
    return [[`${path}: `, styled('red', shown(before)), dim(' → '), styled('green', shown(after))]];
  }
  return [...new Set([...old.keys(), ...edited.keys()])].flatMap((key) => {
    const name = /^[\w-]+$/.test(key) ? key : printableJson(key);
    return describeEdit(old.get(key), edited.get(key), path ? `${path}.${name}` : name);
  });
}

function fieldsOf(value: Json | undefined): Map<string, Json> | undefined {
  const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isObject ? new Map(Object.entries(value)) : undefined;
}

function shown(value: Json | undefined): string {
  return value === undefined ? '(none)' : printableJson(value);
}
