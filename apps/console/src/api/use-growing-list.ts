import { print } from '@0no-co/graphql.web';
import { useInfiniteQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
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
  const query = useInfiniteQuery({
    queryKey: [print(operation), variables],
    queryFn: ({ pageParam, signal }) =>
      request(operation, { ...variables, cursor: pageParam }, signal),
    initialPageParam: null as string | null,
    getNextPageParam: nextCursor,
    meta: { live },
  });
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = query;
  const pageCount = data?.pages.length ?? 0;

  // Reading the list again cancels a request for the next page, so the wish for it is kept here.
  const [wantedCount, setWantedCount] = useState(0);
  const isLoadingMore = pageCount < wantedCount && hasNextPage && !isError;
  useEffect(() => {
    if (isLoadingMore && !isFetching) void fetchNextPage();
  }, [isLoadingMore, isFetching, fetchNextPage]);

  function loadMore() {
    setWantedCount(pageCount + 1);
    if (isError) void fetchNextPage();
  }

  return { ...query, isLoadingMore, loadMore };
}
