import { useState } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { Button } from './button';
import { Actions } from './page';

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
