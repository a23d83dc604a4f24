import { setTimeout as sleep } from 'node:timers/promises';
import { agentFile } from '../support/agent-file';
import { type ModelReply, startModelServer } from '../support/model-server';
import {
  breakConnection,
  hang,
  reply,
  startToolServer,
  type ToolServerCall,
} from '../support/tool-server';
import { QUORUM, type Received } from './checker/evidence';
import type { Order } from './orders';

/** Every answer takes this long, so that faults find requests under way. */
const LATENCY_MS = 80;
const STALL_MS = 3000;

export const REFUND_ASKED = 2000;

const MISCONDUCT = { hangs: hang, fails: () => reply(500), 'hangs up': breakConnection };

export type Shop = Awaited<ReturnType<typeof startShop>>;

/** The world around Holdpoint: a model, the tools and a webhook's receiver. */
export async function startShop() {
  const orders = new Map<string, Order>();
  const received: Received = { calls: [], completions: new Set() };
  const arrived = new Set<string>();
  const isFirst = (...what: string[]) => arrived.size < arrived.add(what.join()).size;

  const model = await startModelServer(
    async ({ userMessage, step, instructions }) => {
      const order = orders.get(userMessage) as Order;
      const steps = instructions.includes('parcel') ? courierSteps(order) : clerkSteps(order);
      if (step === 1 && order.model !== 'answers' && isFirst(order.id, 'model')) {
        return mishap(order.model);
      }
      const calls = steps[step];
      return { stall: sleep(LATENCY_MS), ...(calls ? { calls } : { text: `Done: ${order.id}` }) };
    },
    { record: false },
  );

  const serve = async ({ path, headers, body }: ToolServerCall) => {
    const [tool, order] = [path.slice(1), orders.get(body.order) as Order];
    const [runId, key] = [String(headers['holdpoint-run-id']), String(headers['idempotency-key'])];
    received.calls.push({ order: order.id, tool, runId, key, arguments: body, at: Date.now() });
    const isRepeat = !isFirst(order.id, tool);
    await sleep(order.customer === 'cancels' ? 10 * LATENCY_MS : LATENCY_MS);
    return isRepeat || order.tool === 'answers' ? { done: tool } : MISCONDUCT[order.tool]();
  };
  const hook = ({ body }: ToolServerCall) => void received.completions.add(body.data.run.id);
  const tools = await startToolServer(
    { lookup: serve, reserve: serve, mail: serve, refund: serve, ship: serve, hook },
    { record: false },
  );

  return {
    agents: agentsOn({ model, tools }),
    webhookUrl: `${tools.url}/hook`,
    received,
    expect: (order: Order) => void orders.set(order.id, order),
    hasReceived: (order: Order, tool: string) => arrived.has([order.id, tool].join()),
    close: () => Promise.all([model.close(), tools.close()]),
  };
}

function agentsOn(servers: Parameters<typeof agentFile>[1]) {
  const timeout = `${STALL_MS}ms`;
  const ruleOn = (tool: string) => ({ tools: [tool], by: ['group:finance'], quorum: QUORUM[tool] });
  const tools = {
    lookup: { effect: 'read', timeout },
    reserve: { effect: 'idempotent', timeout },
    mail: { timeout },
    refund: { timeout },
    courier: { type: 'agent', agent: 'courier', description: 'Ships a parcel' },
  };
  const courier = { prompt: 'You ship one parcel.', rules: [ruleOn('ship')] };
  return {
    'clerk.json': agentFile('clerk', servers, tools, { rules: [ruleOn('refund')] }),
    'courier.json': agentFile('courier', servers, { ship: { timeout } }, courier),
  };
}

function clerkSteps({ id: order, plot }: Order) {
  const first = ['lookup', 'reserve', 'mail'].map((name) => ({ name, arguments: { order } }));
  const refund = { name: 'refund', arguments: { order, amount: REFUND_ASKED } };
  const courier = { name: 'courier', arguments: { input: order } };
  return { plain: [first], refund: [first, [refund]], courier: [first, [refund, courier]] }[plot];
}

const courierSteps = ({ id: order }: Order) => [[{ name: 'ship', arguments: { order } }]];

/** The shop's tools that an order's run and its child are to call. */
export function toolsFor(order: Order): string[] {
  return clerkSteps(order)
    .flat()
    .map(({ name }) => (name === 'courier' ? 'ship' : name));
}

function mishap(kind: Order['model']): ModelReply {
  if (kind === 'stalls') return { text: 'Let me', stall: sleep(STALL_MS), cut: 'break' };
  const status = kind === 'fails' ? 500 : 400;
  return { status, body: { error: { message: `The model ${kind}.` } } };
}
