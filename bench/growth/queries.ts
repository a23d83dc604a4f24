import { post } from '../post';
import { median } from '../statistics';
import type { Api } from '../system';
import { nowMs } from '../world/task';

const WARM_UP = 30;
const MEASURED = 31;
/** Ends the repeats of a slow query early. */
const PATIENCE_MS = 1500;

export async function graphql({ url, token }: Api, query: string, variables?: object) {
  const body = JSON.stringify({ query, variables });
  const headers = { authorization: `Bearer ${token}` };
  const { data, errors } = JSON.parse(await post(`${url}/graphql`, body, headers));
  if (errors) throw new Error(JSON.stringify(errors));
  return data;
}

/** Fails unless the page has that many rows, so that a wrong answer has no figure. */
export async function readPage(api: Api, field: string, expected: number, fields = 'id agentName') {
  const selection = `{ pageInfo { hasNextPage } edges { node { ${fields} } } }`;
  const { viewer } = await graphql(
    api,
    `{ viewer { organization { page: ${field} ${selection} } } }`,
  );
  const { length } = viewer.organization.page.edges;
  if (length !== expected) throw new Error(`${field} gave ${length} rows, not ${expected}.`);
}

const AWAITING_ME = 'filter: { awaitingMe: true }, orderBy: { field: CREATED_AT, direction: ASC }';

export const readInbox = (api: Api, expected: number) =>
  readPage(api, `agentRuns(${AWAITING_ME})`, expected, 'id updatedAt');

export const countRuns = (api: Api, filter = '{}') =>
  graphql(
    api,
    `{ viewer { organization { agentRuns(first: 0, filter: ${filter}) { totalCount } } } }`,
  );

async function timesOf(ask: () => Promise<unknown>, count: number): Promise<number[]> {
  const times: number[] = [];
  const deadline = nowMs() + PATIENCE_MS;
  while (times.length < count && nowMs() < deadline) {
    const startedAt = nowMs();
    await ask();
    times.push(nowMs() - startedAt);
  }
  return times;
}

export async function medianMs(ask: () => Promise<unknown>): Promise<number> {
  await timesOf(ask, WARM_UP);
  return median(await timesOf(ask, MEASURED));
}
