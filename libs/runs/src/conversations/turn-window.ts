import { Refusal } from '@holdpoint/core';
import { type Page, type PageRequest, getPageSize } from '@holdpoint/database';

/** Something that a turn holds, and its place there, from 0. */
export interface Placed<Node> {
  turn: number;
  index: number;
  node: Node;
}

type Position = Omit<Placed<unknown>, 'node'>;

/** One page of what a conversation's turns hold. Each holds something, which bounds those to read. */
export class TurnWindow {
  readonly firstTurn: number;
  readonly lastTurn: number;
  private readonly size: number;
  private readonly fromEnd: boolean;
  private readonly after: Position | undefined;
  private readonly before: Position | undefined;

  constructor(
    private readonly turnCount: number,
    request: PageRequest,
  ) {
    this.size = getPageSize(request);
    this.fromEnd = request.last != null;
    this.after = request.after == null ? undefined : decode(request.after, 'after');
    this.before = request.before == null ? undefined : decode(request.before, 'before');
    const from = this.after?.turn ?? 1;
    const to = Math.min(this.before?.turn ?? turnCount, turnCount);
    this.firstTurn = this.fromEnd ? Math.max(from, to - this.size) : from;
    this.lastTurn = this.fromEnd ? to : Math.min(to, from + this.size);
  }

  /** @param items All that the turns from `firstTurn` to `lastTurn` hold, in order. */
  toPage<Node>(items: Placed<Node>[], totalCount: Page<Node>['totalCount']): Page<Node> {
    const { after, before, size } = this;
    let start = after ? items.filter((item) => compare(item, after) <= 0).length : 0;
    let end = before ? items.filter((item) => compare(item, before) < 0).length : items.length;
    if (this.fromEnd) start = Math.max(start, end - size);
    else end = Math.min(end, start + size);
    return {
      edges: items.slice(start, end).map((item) => ({ cursor: encode(item), node: item.node })),
      hasNextPage: () => Promise.resolve(end < items.length || this.lastTurn < this.turnCount),
      hasPreviousPage: () => Promise.resolve(start > 0 || this.firstTurn > 1),
      totalCount,
    };
  }
}

function compare(a: Position, b: Position): number {
  return a.turn - b.turn || a.index - b.index;
}

function encode({ turn, index }: Position): string {
  return Buffer.from(`${turn}.${index}`).toString('base64url');
}

function decode(cursor: string, argument: string): Position {
  const text = Buffer.from(cursor, 'base64url').toString();
  const [, turn, index] = /^([1-9]\d{0,8})\.(\d{1,9})$/.exec(text) ?? [];
  const position = { turn: Number(turn), index: Number(index) };
  if (turn === undefined || encode(position) !== cursor) {
    throw new Refusal('INVALID', `"${argument}" is not a cursor that this API returned.`);
  }
  return position;
}
