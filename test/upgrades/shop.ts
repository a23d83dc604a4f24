import { randomUUID } from 'node:crypto';
import { agentFile } from '../support/agent-file';
import { startModelServer } from '../support/model-server';
import { hang, startToolServer } from '../support/tool-server';

export const SHOP_TOKEN = 'a-secret-of-the-shop';

/** A run keeps its agent's version, so the addresses in it must come from the environment. */
const SERVERS = { model: { baseUrl: '${MODEL_URL}' }, tools: { url: '${SHOP_URL}' } };
const headers = { Authorization: '${org.SHOP_TOKEN}' };
const pay = { headers };

export const AGENTS = {
  'direct.json': agentFile('direct', SERVERS, { pay }),
  'guarded.json': agentFile('guarded', SERVERS, { pay: { headers, approval: 'required' } }),
  'quorum.json': agentFile('quorum', SERVERS, {
    pay: { headers, approval: { by: 'role:owner', quorum: 2 } },
  }),
  'thrifty.json': agentFile('thrifty', SERVERS, { pay }, { budget: { tokens: 10 } }),
  'parent.json': agentFile('parent', SERVERS, {
    pay: { type: 'agent', agent: 'guarded', description: 'Pays for an order' },
  }),
};

export type Shop = Awaited<ReturnType<typeof startShop>>;

/**
 * A model that answers each message with one payment, and the shop that takes it. Until `mend`,
 * the runs that are named after a trouble meet it.
 */
export async function startShop() {
  let isMended = false;
  const model = await startModelServer(({ userMessage, step }) => {
    if (!isMended && userMessage === 'failed') return { status: 400, body: 'Refused.' };
    if (!isMended && userMessage === 'streaming')
      return { text: 'Let me', stall: new Promise(() => {}) };
    if (step > 0) return { text: 'Paid.' };
    return { calls: [{ id: randomUUID(), name: 'pay', arguments: { input: userMessage } }] };
  });
  const tools = await startToolServer({
    pay: ({ body }) => (!isMended && body.input === 'sending' ? hang() : 'paid'),
    webhook: () => 'heard',
  });
  const payments = (message: string) =>
    tools.callsTo('pay').filter(({ body }) => body.input === message);

  return {
    env: {
      MODEL_URL: model.baseUrl,
      SHOP_URL: tools.url,
      HOLDPOINT_ALLOW_HOSTS: new URL(tools.url).host,
      HOLDPOINT_LEASE_MS: '1000',
    },
    webhookUrl: `${tools.url}/webhook`,
    webhooks: () => tools.callsTo('webhook'),
    payments,
    /** The idempotency key of each payment for this message. */
    keys: (message: string) => payments(message).map((call) => call.headers['idempotency-key']),
    mend: () => void (isMended = true),
    close: () => Promise.all([model.close(), tools.close()]),
  };
}
