import { Webhook } from 'standardwebhooks';
import { dataOf, mutate, node } from '../e2e/api/desk';
import { runsOf } from '../support/runs';
import { postGraphql, startStack } from '../support/stack';
import { waitFor } from '../support/wait-for';
import { breakingGraphqlChanges, breakingOpenApiChanges } from './breaking-changes';
import {
  type Facts,
  graphqlSchema,
  migrationDigests,
  openApiPage,
  recordedReleases,
} from './release';
import { SHOP_TOKEN, startShop } from './shop';

/** Lets the test pass on a machine whose clock is behind the one that made the dump. */
const NOT_IN_THE_FUTURE = `
  UPDATE runs SET due_at = now() WHERE due_at > now();
  UPDATE runs SET updated_at = now() WHERE updated_at > now();
  UPDATE workers SET beat_at = now() WHERE beat_at > now()`;

describe.each(recordedReleases())('since release $version', ({ read }) => {
  const facts: Facts = JSON.parse(read('facts.json'));
  const idOf = (message: string) => facts.runs[message].id;
  const memberWith = (token: string) => ({
    organizationId: facts.organizationId,
    graphql: (query, variables) => postGraphql(stack.url, token, query, variables),
  });
  const requester = memberWith(facts.tokens.requester);
  const runs = runsOf(requester);
  const approver = runsOf(memberWith(facts.tokens.approver));
  let shop, stack;

  beforeAll(async () => {
    shop = await startShop();
    shop.mend();
    // With no agent files, the agents too come from the dump.
    const env = { ...shop.env, HOLDPOINT_SECRET_KEY: facts.secretKey, HOLDPOINT_AGENTS: undefined };
    stack = await startStack({ dump: read('database.sql'), env, workers: 0 });
    await stack.sql(NOT_IN_THE_FUTURE);
  });

  afterAll(() => Promise.all([stack?.stop(), shop?.close()]));

  test('no migration was edited, or put before its last (see docs/operate/backup.md)', () => {
    const released = Object.entries(JSON.parse(read('migrations.json')));
    expect(Object.entries(migrationDigests()).slice(0, released.length)).toEqual(released);
  });

  test('no change breaks a client of the GraphQL schema', () => {
    expect(breakingGraphqlChanges(read('schema.graphql'), graphqlSchema())).toEqual([]);
  });

  test('no change breaks a client of the OpenAPI page', async () => {
    const released = JSON.parse(read('openapi.json'));
    expect(breakingOpenApiChanges(released, await openApiPage(stack.url))).toEqual([]);
  });

  test('its dump, restored and migrated, shows its runs in every status', async () => {
    const query = '{ result: __type(name: "AgentRunStatus") { enumValues { name } } }';
    const statuses = dataOf(await requester.graphql(query)).enumValues.map(({ name }) => name);
    const recorded = Object.values(facts.runs);
    expect(new Set(recorded.map(({ status }) => status))).toEqual(new Set(statuses));
    expect(await Promise.all(recorded.map(({ id }) => runs.get(id)))).toMatchObject(recorded);
    expect(await runs.get(idOf('completed'))).toMatchObject({
      text: 'Paid.',
      toolCalls: [{ arguments: { input: 'completed' }, status: 'SUCCEEDED' }],
    });
  });

  describe('with a worker and an empty Redis', () => {
    const expectOnePayment = async (message: string) => {
      await runs.until(idOf(message), 'COMPLETED');
      expect(shop.payments(message)).toMatchObject([{ headers: { authorization: SHOP_TOKEN } }]);
    };

    beforeAll(async () => {
      const moved = { webhookId: facts.webhook.id, url: shop.webhookUrl };
      dataOf(await mutate(requester, 'updateWebhook', '__typename', moved));
      await stack.startWorker();
    });

    test('a call that the dump holds is sent, with the key that it had after the dump', async () => {
      await expectOnePayment('approved');
      expect(shop.keys('approved')).toEqual(facts.keys.approved);
    });

    test('a call that the model first made after the dump is made anew, with another key', async () => {
      await expectOnePayment('queued');
      expect(shop.keys('queued')).not.toEqual(facts.keys.queued);
    });

    test('a write that was in flight is in doubt, and keeps its key', async () => {
      const held = await runs.until(idOf('sending'), 'AWAITING_APPROVAL');
      expect(held.pendingApprovals).toMatchObject([{ kind: 'IN_DOUBT' }]);
      expect(shop.keys('sending')).toEqual([]);
      await runs.approve(held);
      await expectOnePayment('sending');
      expect(shop.keys('sending')).toEqual(facts.keys.sending);
    });

    test('an answer that was streaming is asked for again', () => expectOnePayment('streaming'));

    test('an earlier vote counts, and the message behind it follows', async () => {
      await approver.approve(await runs.get(idOf('halfApproved')));
      await expectOnePayment('halfApproved');
      const next = await runs.until(idOf('nextTurn'), 'AWAITING_APPROVAL');
      for (const voter of [runs, approver]) await voter.approve(next);
      await expectOnePayment('nextTurn');
    });

    test("a child's hold is decided on its parent", async () => {
      await runs.approve(await runs.get(idOf('delegated')));
      await expectOnePayment('delegated');
    });

    test('a failed run is retried', async () => {
      await runs.retry(idOf('failed'));
      await expectOnePayment('failed');
    });

    test('a suspended run goes on, and does not pay again', async () => {
      const raised = { agentRunId: idOf('overBudget'), budget: { tokens: 1000 } };
      dataOf(await mutate(requester, 'retryAgentRun', '__typename', raised));
      await runs.until(idOf('overBudget'), 'COMPLETED');
      expect(shop.payments('overBudget')).toEqual([]);
    });

    test("a new run meets the organization's rule, and its webhook keeps its secret", async () => {
      const { id } = await runs.start('direct', 'forbidden');
      expect((await runs.until(id, 'COMPLETED')).toolCalls).toMatchObject([{ status: 'DENIED' }]);
      const { raw, headers } = await waitFor(() =>
        shop.webhooks().find((call) => call.raw.includes(id)),
      );
      expect(new Webhook(facts.webhook.secret).verify(raw, headers)).toMatchObject({
        type: 'run.completed',
      });
    });

    test('every chain verifies, as does an export that the release made', async () => {
      const fields = '... on AgentRun { verification { isVerified problem } }';
      for (const { id } of Object.values(facts.runs)) {
        expect((await node(requester, id, fields)).verification).toEqual({
          isVerified: true,
          problem: null,
        });
      }
      const all = await fetch(`${stack.url}/audit/period?since=2000-01-01&until=3000-01-01`, {
        headers: { authorization: `Bearer ${facts.tokens.requester}` },
      }).then((response) => response.text());
      expect(all).toContain(idOf('erased'));
      for (const input of [all, read('export.jsonl')]) {
        const verdict = await stack.cli(['audit', 'verify', '-', '--key', facts.publicKey], {
          input,
        });
        expect(verdict).toMatchObject({ code: 0 });
      }
    });
  });
});
