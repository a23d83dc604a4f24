import { type ReactNode, useState } from 'react';
import { graphql, type Operation, type ResultOf } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';
import { Button } from './button';
import { Actions } from './page';
import { Loaded } from './states';

export const NextPage = graphql(`
  fragment NextPage on PageInfo {
    hasNextPage
    endCursor
  }
`);

/** The cursors that led to the present page of a list that has its newest first. */
export function usePages() {
  const [trail, setTrail] = useState<(string | null)[]>([]);
  return { after: trail.at(-1) ?? null, trail, setTrail };
}

interface PagerProps {
  pages: ReturnType<typeof usePages>;
  pageInfo: ResultOf<typeof NextPage>;
}

export function Pager({ pages: { after, trail, setTrail }, pageInfo }: PagerProps) {
  const { hasNextPage, endCursor } = pageInfo;
  if (trail.length === 0 && !hasNextPage) return null;
  // Until the next page has loaded, the one before it is still shown.
  const older = () => setTrail(endCursor === after ? trail : [...trail, endCursor]);
  return (
    <Actions>
      <Button
        size="small"
        disabled={trail.length === 0}
        onClick={() => setTrail(trail.slice(0, -1))}
      >
        Newer
      </Button>
      <Button size="small" disabled={!hasNextPage} onClick={older}>
        Older
      </Button>
    </Actions>
  );
}

/** The answer to a query that gives its connection the alias `page`. */
interface PageResult<Node> {
  viewer: { organization: { page: { edges: { node: Node }[]; pageInfo: PagerProps['pageInfo'] } } };
}

export type PagedNode<Query> = ResultOf<Query> extends PageResult<infer Node> ? Node : never;

interface PagedProps<Node> {
  query: Operation<PageResult<Node>, { after?: string | null }>;
  refetchInterval?: number;
  children: (nodes: Node[]) => ReactNode;
}

/** One of the organization's lists, a page at a time. */
export function Paged<Node>({ query, children, ...options }: PagedProps<Node>) {
  const pages = usePages();
  return (
    <Loaded query={useGraphql(query, { after: pages.after }, { ...options, keepsPrevious: true })}>
      {({ viewer: { organization } }) => (
        <>
          {children(organization.page.edges.map(({ node }) => node))}
          <Pager pages={pages} pageInfo={organization.page.pageInfo} />
        </>
      )}
    </Loaded>
  );
}
