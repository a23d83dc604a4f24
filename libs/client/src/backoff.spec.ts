import { HoldpointClient } from './client';

const FROM_GRAPHQL = { errors: [{ message: 'Wait.', extensions: { code: 'RATE_LIMITED' } }] };
const FROM_A_ROUTE = { error: { code: 'RATE_LIMITED', message: 'Wait.' } };

const read = (client: HoldpointClient) => client.getRun('r');
const follow = (client: HoldpointClient) => client.events('r').next();

/** Answers 429 once, and then 401, which ends the call. */
function limited(retryAfter: string, body: object) {
  const fetch = jest
    .fn()
    .mockResolvedValueOnce(
      Response.json(body, { status: 429, headers: { 'retry-after': retryAfter } }),
    )
    .mockResolvedValueOnce(new Response(null, { status: 401 }));
  return {
    fetch,
    client: new HoldpointClient({ url: 'http://holdpoint.example', token: 'token', fetch }),
  };
}

beforeEach(() =>
  jest.useFakeTimers({
    now: new Date('2030-01-01T00:00:00Z'),
    doNotFake: ['nextTick', 'queueMicrotask'],
  }),
);
afterEach(() => jest.useRealTimers());

it.each([
  ['a query', read, '5', FROM_GRAPHQL],
  ['a stream', follow, '5', FROM_A_ROUTE],
  ['a query that a proxy refused with a date', read, 'Tue, 01 Jan 2030 00:00:05 GMT', {}],
])('%s is sent again only after Retry-After', async (_name, call, retryAfter, body) => {
  const { client, fetch } = limited(retryAfter, body);
  const ended = call(client).catch((error: unknown) => error);
  await jest.advanceTimersByTimeAsync(4999);
  expect(fetch).toHaveBeenCalledTimes(1);
  await jest.advanceTimersByTimeAsync(100);
  expect(await ended).toMatchObject({ code: 'UNAUTHENTICATED' });
});

it('a wait that would outlast retryForMs is thrown at once', async () => {
  const { client } = limited('31', FROM_GRAPHQL);
  await expect(read(client)).rejects.toMatchObject({ code: 'RATE_LIMITED', retryAfterMs: 31_000 });
});

it('a Retry-After that cannot be read leaves the usual pause', async () => {
  const { client } = limited('soon', FROM_GRAPHQL);
  const ended = read(client).catch((error: unknown) => error);
  await jest.advanceTimersByTimeAsync(100);
  expect(await ended).toMatchObject({ code: 'UNAUTHENTICATED' });
});
