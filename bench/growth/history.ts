import type { Figures } from '../measures';
import { cpuMs } from '../meters/cpu';
import type { Api } from '../system';
import { onApi, type Trial } from '../trial';
import { runMany } from '../workloads/short-runs';
import { nowMs } from '../world/task';
import type { List } from './figures';
import { countRuns, graphql, medianMs, readInbox, readPage } from './queries';
import { allAtRest, copyRun, holdRun, settle } from './seed';

const SIZES = { Small: 10_000, Large: 1_000_000 };
const PAGE = 50;
/** What the filters look for is in the oldest copies, the worst case for a list that is newest first. */
const RARE = 100;
const WARM_UP_RUNS = 500;
const RUNS = 500;

/** A million copies cover 58 days. */
const AT = `date_trunc('day', now()) - interval '60 days' + n * interval '5 seconds'`;
const OLDEST = `{ viewer { organization {
  agentRuns(first: ${RARE}, orderBy: { field: CREATED_AT, direction: ASC }) {
    edges { cursor node { conversationId createdAt } } } } } }`;
const OVERVIEW = '{ overview { total { runs costUsd medianWaitMs } } }';

function columnsFor(memberId: string): Record<string, string> {
  const rarely = (value: string, otherwise: string) =>
    `CASE WHEN n <= ${RARE} THEN ${value} ELSE ${otherwise} END`;
  return {
    user_id: rarely(`'${memberId}'`, 'real.user_id'),
    agent_name: rarely(`'rare'`, `'agent-' || n % 10`),
    status: rarely(`'CANCELLED'`, 'real.status'),
    context: rarely(
      `'{"customer": "rare"}'`,
      `CASE WHEN n % 10 = 0 THEN jsonb_build_object('customer', n % 50000) END`,
    ),
  };
}

async function listsOf(owner: Api, member: Api) {
  const { cursor, node: old } = (
    await graphql(owner, OLDEST)
  ).viewer.organization.agentRuns.edges.at(-1);
  const filtered = (filter: string, rows = PAGE) => {
    return () => readPage(owner, `agentRuns(filter: { ${filter} })`, rows);
  };
  return {
    firstPage: () => readPage(owner, 'agentRuns', PAGE),
    deepPage: () => readPage(owner, `agentRuns(after: "${cursor}")`, PAGE),
    byStatus: filtered('status: [CANCELLED]'),
    byAgent: filtered('agentName: "rare"'),
    byContext: filtered('context: { customer: "rare" }'),
    byConversation: filtered(`conversationId: "${old.conversationId}"`, 1),
    byTime: filtered(`createdBefore: "${old.createdAt}"`),
    memberView: () => readPage(member, 'agentRuns', PAGE),
    conversations: () => readPage(member, 'conversations', PAGE),
    inbox: () => readInbox(owner, PAGE),
    totalCount: () => countRuns(owner),
    overview: () => graphql(owner, OVERVIEW),
  } satisfies Record<List | 'totalCount' | 'overview', () => Promise<unknown>>;
}

async function measureRuns(trial: Trial) {
  const serversCpu = () => trial.cpuMs() - cpuMs(trial.deployment.pids());
  await runMany(trial, WARM_UP_RUNS);
  const cpuBefore = serversCpu();
  const startedAt = nowMs();
  await runMany(trial, RUNS);
  return {
    rate: (RUNS * 1000) / (nowMs() - startedAt),
    serversCpu: (serversCpu() - cpuBefore) / RUNS,
  };
}

/** Lists, and workload A, on top of many finished runs. */
export const history = onApi(async (given, api) => {
  const { databaseUrl: url } = given;
  const trial = { ...given, allCompleted: () => allAtRest(url) };
  const member = await api.addMember();
  const original = await holdRun(trial);
  await original.finish();
  const held = await Promise.all(Array.from({ length: PAGE }, () => holdRun(trial)));
  await runMany(trial, WARM_UP_RUNS);

  const figures: Figures = {};
  let from = 1;
  for (const size of ['Small', 'Large'] as const) {
    const columns = columnsFor(member.userId);
    await copyRun(url, original.runId, { from, to: SIZES[size], at: AT, columns });
    from = SIZES[size] + 1;
    await settle(url);
    const lists = await listsOf(api, { ...api, token: member.token });
    for (const name of Object.keys(lists) as (keyof typeof lists)[]) {
      figures[`${name}${size}`] = await medianMs(lists[name]);
    }
    const { rate, serversCpu } = await measureRuns(trial);
    figures[`rate${size}`] = rate;
    figures[`serversCpu${size}`] = serversCpu;
  }
  await Promise.all(held.map(({ finish }) => finish()));
  return figures;
});
