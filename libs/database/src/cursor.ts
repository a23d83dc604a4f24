import { Refusal } from '@holdpoint/core';
import { validate as isUuid } from 'uuid';

/** A row's place in a list. `createdAt` is stored in whole milliseconds, so a `Date` holds it exactly. */
export interface Position {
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
