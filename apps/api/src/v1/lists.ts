import { Refusal } from '@holdpoint/core';
import { z } from 'zod';
import type { ListQuery } from './requests';

export function listShape(row: z.ZodType): z.ZodType {
  const id = z.string().nullable();
  const object = z.literal('list');
  return z.object({ object, data: z.array(row), first_id: id, last_id: id, has_more: z.boolean() });
}

export function listOf<Row extends { id: string }>(data: Row[], hasMore: boolean) {
  const ends = { first_id: data[0]?.id ?? null, last_id: data.at(-1)?.id ?? null };
  return { object: 'list', data, ...ends, has_more: hasMore };
}

export function toPage<Row extends { id: string }>(rows: Row[], { limit, after }: ListQuery) {
  const start = rows.findIndex(({ id }) => id === after) + 1;
  if (after !== undefined && start === 0) throw createUnknownCursorRefusal();
  return listOf(rows.slice(start, start + limit), rows.length > start + limit);
}

export function createUnknownCursorRefusal(): Refusal {
  return new Refusal('INVALID', 'after names nothing in this list.');
}
