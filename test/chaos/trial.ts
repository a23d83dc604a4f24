import { startDatabaseProxy } from '../support/database-proxy';
import type { Env } from '../support/processes';
import { startStack } from '../support/stack';
import { waitFor } from '../support/wait-for';
import { balancedApi } from './api';
import type { Evidence } from './checker/evidence';
import { customersOf } from './customers';
import { type FleetOptions, startFleet } from './fleet';
import type { Order } from './orders';
import { startShop } from './shop';

export const LEASE_MS = 1500;

const SETTINGS: Env = {
  HOLDPOINT_LEASE_MS: String(LEASE_MS),
  HOLDPOINT_DRAIN_MS: '1000',
  HOLDPOINT_RATE_LIMIT: '0',
  HOLDPOINT_ALLOW_HOSTS: '127.0.0.1',
};

const CREATE_WEBHOOK = `mutation ($input: CreateWebhookInput!) { createWebhook(input: $input) { secret } }`;
/** The claim of a worker that died would run out by itself, but only after 30 seconds. */
const HASTEN_WEBHOOKS = `
  UPDATE webhook_deliveries SET due_at = now()
  WHERE due_at > now() AND (NOT is_claimed OR due_at < now() + interval '28 seconds')`;
const UNDELIVERED = `SELECT count(*)::integer FROM webhook_deliveries WHERE status = 'PENDING'`;

export type Trial = Awaited<ReturnType<typeof startTrial>>;

/** A supervised installation, the shop that uses it, and the evidence that they leave. */
export async function startTrial({ size, env }: FleetOptions) {
  const shop = await startShop();
  const { agents, received } = shop;
  const stack = await startStack({ agents, env: SETTINGS, privatePostgres: true, workers: 0 });
  const proxy = await startDatabaseProxy(stack.databaseUrl);

  const finance = { role: 'ADMIN' as const, groups: ['finance'] };
  const owner = await stack.addMember();
  const requester = await stack.addMember({ role: 'MEMBER' });
  const approvers = [await stack.addMember(finance), await stack.addMember(finance)];
  const { organizationId } = owner;
  await owner.graphql(CREATE_WEBHOOK, {
    input: { organizationId, url: shop.webhookUrl, events: ['RUN_COMPLETED'] },
  });
  stack.apis[0]?.kill('SIGKILL');

  const fleet = await startFleet(stack, { size, env: { ...env, DATABASE_URL: proxy.url } });
  const api = balancedApi(stack);
  const { told, serve } = customersOf(api, shop, { requester, approvers });

  const read = (path: string) =>
    waitFor(async () => {
      const headers = { authorization: `Bearer ${owner.token}` };
      const response = await fetch(stack.url + path, { headers });
      return response.ok && response.text();
    });

  /** An API tells its client only a reference to the line in its log. */
  const withCause = (surprise: string) => {
    const [, reference] = /reference ([\w-]+)/.exec(surprise) ?? [];
    const lines = reference ? stack.output().split('\n') : [];
    return lines.find((line) => reference && line.includes(reference)) ?? surprise;
  };

  const hastening = setInterval(() => stack.sql(HASTEN_WEBHOOKS).catch(() => undefined), 1000);

  /** Waits for as long as there is progress. What is left then is for the checker to miss. */
  async function deliverWebhooks() {
    const undelivered = async () => (await stack.sql(UNDELIVERED))[0].count;
    for (let left = await undelivered(); left > 0; left = await undelivered()) {
      const hasMoved = await waitFor(async () => (await undelivered()) < left).catch(() => false);
      if (!hasMoved) return;
    }
  }

  return {
    stack,
    proxy,
    told,
    /** Processes that fell over, and errors that no outage explains. */
    surprises: () => [...fleet.casualties, ...api.surprises.map(withCause)],

    /** A run that has not ended after `patienceMs` counts as lost. */
    async serve(orders: Iterator<Order> & Iterable<Order>, atOnce: number, patienceMs: number) {
      const customer = async () => {
        for (const order of orders) await serve(order, AbortSignal.timeout(patienceMs));
      };
      await Promise.all(Array.from({ length: atOnce }, customer));
    },

    async evidence(): Promise<Evidence> {
      await deliverWebhooks();
      const publicKey = JSON.parse(await read('/audit/keys')).keys[0].key;
      const exported = (await read('/audit/period?since=2020-01-01')).trimEnd().split('\n');
      return { told, received, exported, publicKey };
    },

    async stop() {
      clearInterval(hastening);
      fleet.release();
      proxy.close();
      await Promise.all([stack.stop(), shop.close()]);
    },
  };
}
