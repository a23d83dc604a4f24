import type { Json } from '@holdpoint/client';
import { isDeepStrictEqual } from 'node:util';
import { dim, styled, type Line } from './line';
import { toPrintableJson } from './printable';

/** One line for each value that an edit changed, added or removed. */
export function describeEdit(before: Json | undefined, after: Json | undefined, path = ''): Line[] {
  if (isDeepStrictEqual(before, after)) return [];
  const [old, edited] = [toFields(before), toFields(after)];
  if (!old || !edited) {
    return [
      [
        `${path}: `,
        styled('red', formatValue(before)),
        dim(' → '),
        styled('green', formatValue(after)),
      ],
    ];
  }
  return [...new Set([...old.keys(), ...edited.keys()])].flatMap((key) => {
    const name = /^[\w-]+$/.test(key) ? key : toPrintableJson(key);
    return describeEdit(old.get(key), edited.get(key), path ? `${path}.${name}` : name);
  });
}

function toFields(value: Json | undefined): Map<string, Json> | undefined {
  const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isObject ? new Map(Object.entries(value)) : undefined;
}

function formatValue(value: Json | undefined): string {
  return value === undefined ? '(none)' : toPrintableJson(value);
}
