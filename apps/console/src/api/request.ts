import { print } from '@0no-co/graphql.web';
import { ApiError, hasCode } from './api-error';
import type { Operation } from './graphql';

interface Answer {
  error?: { code: string; message: string };
  errors?: { message: string; extensions?: { code?: string } }[];
}

export async function request<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: Variables,
  signal?: AbortSignal,
): Promise<Result> {
  const body = { query: print(operation), variables };
  try {
    return (await requestJson<{ data: Result }>('/graphql', body, signal)).data;
  } catch (error) {
    if (hasCode(error, 'UNAUTHENTICATED')) redirectToSignIn();
    throw error;
  }
}

/** A full page load, so that nothing of the ended session stays in memory. */
function redirectToSignIn(): void {
  const { pathname, search, hash } = location;
  location.replace(`/sign-in?next=${encodeURIComponent(pathname + search + hash)}`);
}

/** A GET without a body, and a POST with one. The session's cookie goes along by itself. */
export async function requestJson<Result>(
  path: string,
  body?: object,
  signal?: AbortSignal,
): Promise<Result> {
  const post = body && {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  };
  let answer: Answer;
  try {
    const response = await fetch(path, { ...post, signal });
    answer = response.status === 204 ? {} : ((await response.json()) as Answer);
  } catch {
    signal?.throwIfAborted();
    throw new ApiError('UNREACHABLE', 'Holdpoint cannot be reached. Check your connection.');
  }
  if (answer.error) throw new ApiError(answer.error.code, answer.error.message);
  const [first] = answer.errors ?? [];
  if (first)
    throw new ApiError(first.extensions?.code ?? 'INTERNAL', first.message, first.extensions);
  return answer as Result;
}
