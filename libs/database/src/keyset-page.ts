import { LIMITS, Refusal } from '@holdpoint/core';
import type { SelectQueryBuilder } from 'typeorm';
import { validate as isUuid } from 'uuid';

export const DEFAULT_PAGE_SIZE = 50;

export interface PageRequest {
  first?: number | null;
  after?: string | null;
  last?: number | null;
  before?: string | null;
  /** By time of creation; newest first unless `ASC`. */
  direction?: 'ASC' | 'DESC';
}

/** The functions may each cost a query, so they run only if the caller asks. */
export interface Page<Row> {
  edges: { cursor: string; node: Row }[];
  hasNextPage: () => Promise<boolean>;
  hasPreviousPage: () => Promise<boolean>;
  totalCount: () => Promise<number>;
}

/** Reads one page of the rows that `scope` selects, by (createdAt, id). */
export async function readPage<Row extends Position>(
  scope: SelectQueryBuilder<Row>,
  request: PageRequest,
): Promise<Page<Row>> {
  const size = getPageSize(request);
  const after = request.after == null ? undefined : decodeCursor(request.after, 'after');
  const before = request.before == null ? undefined : decodeCursor(request.before, 'before');
  const ascending = request.direction === 'ASC';
  const [later, earlier] = ascending ? (['>', '<'] as const) : (['<', '>'] as const);
  const fromEnd = request.last != null;
  const order = ascending === fromEnd ? 'DESC' : 'ASC';

  const window = scope.clone();
  if (after) bound(window, later, after, 'after');
  if (before) bound(window, earlier, before, 'before');
  const found = await window
    .orderBy(`${scope.alias}.createdAt`, order)
    .addOrderBy(`${scope.alias}.id`, order)
    .limit(size + 1)
    .getMany();
  const overflows = found.length > size;
  const rows = found.slice(0, size);
  if (fromEnd) rows.reverse();

  const anyBeyond = async (comparison: string, cursor: Position | undefined) =>
    cursor !== undefined && bound(scope.clone(), `${comparison}=`, cursor, 'edge').getExists();
  return {
    edges: rows.map((node) => ({ cursor: encodeCursor(node), node })),
    hasNextPage: async () => (overflows && !fromEnd) || anyBeyond(later, before),
    hasPreviousPage: async () => (overflows && fromEnd) || anyBeyond(earlier, after),
    totalCount: () => scope.getCount(),
  };
}

export function getPageSize({ first, last }: PageRequest): number {
  if (first != null && last != null) throw new Refusal('INVALID', 'Give first or last, not both.');
  const size = first ?? last ?? DEFAULT_PAGE_SIZE;
  if (size < 0 || size > LIMITS.pageSize) {
    throw new Refusal('INVALID', `The page size must be from 0 to ${LIMITS.pageSize}.`);
  }
  return size;
}

function bound<Row extends Position>(
  query: SelectQueryBuilder<Row>,
  comparison: string,
  { createdAt, id }: Position,
  name: string,
): SelectQueryBuilder<Row> {
  return query.andWhere(
    `(${query.alias}.createdAt, ${query.alias}.id) ${comparison} (:${name}Time, :${name}Id)`,
    { [`${name}Time`]: createdAt, [`${name}Id`]: id },
  );
}

/** A row's place in a list. `createdAt` is stored in whole milliseconds, so a `Date` holds it exactly. */
interface Position {
  createdAt: Date;
  id: string;
}

export function encodeCursor({ createdAt, id }: Position): string {
  return Buffer.from(`${createdAt.getTime()} ${id}`).toString('base64url');
}

export function decodeCursor(cursor: string, argument: string): Position {
  const [, time, id = ''] =
    /^(\d{1,14}) (.+)$/.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  const position = { createdAt: new Date(Number(time)), id };
  // Decoding base64 skips what it cannot read, so only the round trip shows that the text is ours.
  if (!isUuid(id) || encodeCursor(position) !== cursor) {
    throw new Refusal('INVALID', `"${argument}" is not a cursor that this API returned.`);
  }
  return position;
}
