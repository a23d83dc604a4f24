import { print } from '@0no-co/graphql.web';
import { useInfiniteQuery } from '@tanstack/react-query';
import type { Operation } from './graphql';
import { request } from './request';
import type { Live } from './run-changes';

interface PagesOptions<Result> {
  live: Live;
  /** Where the page after this one starts. Null after the last. */
  nextCursor: (page: Result) => string | null;
}

/** A list that grows a page at a time. The operation takes the page's start as `$cursor`. */
export function useGrowingList<Result, Variables extends { cursor?: string | null }>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  { live, nextCursor }: PagesOptions<Result>,
) {
  return useInfiniteQuery({
    queryKey: [print(operation), variables],
    queryFn: ({ pageParam, signal }) =>
      request(operation, { ...variables, cursor: pageParam }, signal),
    initialPageParam: null as string | null,
    getNextPageParam: nextCursor,
    meta: { live },
  });
}
