import { print } from '@0no-co/graphql.web';
import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import type { Operation } from './graphql';
import { queryClient } from './query-client';
import { request } from './request';
import type { Live } from './run-changes';

interface QueryOptions {
  live?: Live;
  enabled?: boolean;
  /** Shows the last answer while one for other variables loads. */
  keepsPrevious?: boolean;
  refetchInterval?: number;
}

export function useGraphql<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: Variables,
  { live = false, keepsPrevious = false, ...options }: QueryOptions = {},
) {
  return useQuery<Result>({
    queryKey: [print(operation), variables],
    queryFn: ({ signal }) => request(operation, variables, signal),
    meta: { live },
    ...(keepsPrevious && { placeholderData: keepPreviousData }),
    ...options,
  });
}

/** A mutation. Whether it succeeds or is refused, what is on the screen is read again. */
export function useChange<Result, Variables>(operation: Operation<Result, Variables>) {
  return useMutation({
    mutationFn: (variables: Variables) => request(operation, variables),
    onSettled: () => void queryClient.invalidateQueries(),
  });
}
