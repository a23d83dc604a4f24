import type { Page, PageRequest } from '@holdpoint/database';
import type { Type } from '@nestjs/common';
import { ArgsType, Field, Int, ObjectType } from '@nestjs/graphql';
import { CursorKey } from './scalars';

@ArgsType()
export class PageArgs implements PageRequest {
  @Field(() => Int, { nullable: true })
  first?: number | null;

  @Field(() => CursorKey, { nullable: true })
  after?: string | null;

  @Field(() => Int, { nullable: true })
  last?: number | null;

  @Field(() => CursorKey, { nullable: true })
  before?: string | null;
}

@ObjectType({ description: 'Both flags are true to the data, whichever way the page was read.' })
class PageInfo {
  constructor(private readonly page: Page<unknown>) {}

  @Field(() => Boolean)
  get hasNextPage(): Promise<boolean> {
    return this.page.hasNextPage();
  }

  @Field(() => Boolean)
  get hasPreviousPage(): Promise<boolean> {
    return this.page.hasPreviousPage();
  }

  @Field(() => CursorKey, { nullable: true })
  get startCursor(): string | undefined {
    return this.page.edges[0]?.cursor;
  }

  @Field(() => CursorKey, { nullable: true })
  get endCursor(): string | undefined {
    return this.page.edges.at(-1)?.cursor;
  }
}

/** Declares `<name>Connection` and `<name>Edge`. A getter runs only if its field was asked for. */
export function createConnectionType(
  name: string,
  node: () => Type,
): new (page: Page<unknown>) => object {
  @ObjectType(`${name}Edge`)
  class Edge {
    @Field(() => CursorKey)
    cursor!: string;

    @Field(node)
    node!: unknown;
  }

  @ObjectType(`${name}Connection`)
  class Connection {
    constructor(private readonly page: Page<unknown>) {}

    @Field(() => Int)
    get totalCount(): Promise<number> {
      return this.page.totalCount();
    }

    @Field(() => [Edge])
    get edges(): Edge[] {
      return this.page.edges;
    }

    @Field(() => PageInfo)
    get pageInfo(): PageInfo {
      return new PageInfo(this.page);
    }
  }

  return Connection;
}
