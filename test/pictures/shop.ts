import { setTimeout as pause } from 'node:timers/promises';
import { agentFile } from '../support/agent-file';
import { type ScriptedAnswer, startModelServer } from '../support/model-server';
import { startToolServer } from '../support/tool-server';

export const ORDERS = [
  { id: 'A-1007', item: 'desk lamp', amount: 119, fault: 'was charged twice' },
  { id: 'A-1003', item: 'standing desk', amount: 1250, fault: 'arrived with a cracked top' },
  { id: 'A-1012', item: 'monitor arm', amount: 149, fault: 'never arrived' },
  { id: 'A-1015', item: 'office chair', amount: 480, fault: 'came in the wrong size' },
] as const;

export type Order = (typeof ORDERS)[number];

const TOOLS = {
  get_order: { effect: 'read', description: 'Look up an order' },
  get_payments: { effect: 'read', description: "List an order's payments" },
  refund: {
    description: 'Pay money back on an order',
    parameters: {
      type: 'object',
      properties: {
        order: { type: 'string' },
        amount: { type: 'number' },
        note: { type: 'string' },
      },
      required: ['order', 'amount'],
    },
    approval: {
      when: 'args.amount >= 100',
      reason: 'Refund {{args.amount}} dollars on {{args.order}}',
      by: 'group:finance',
    },
  },
};

const stepsFor = ({ id, item, amount, fault }: Order): ScriptedAnswer[] => [
  { calls: ['get_order', 'get_payments'].map((name) => ({ name, arguments: { order: id } })) },
  {
    text: `The ${item} was paid in full, and nothing has been refunded. I will ask for the refund.`,
    calls: [{ name: 'refund', arguments: { order: id, amount, note: `The ${item} ${fault}` } }],
  },
  { text: `I refunded **${amount} dollars** on order ${id}. It should arrive in three days.` },
];

/** A scripted refund agent. Its model and tools pause, so that a run's waterfall has a shape. */
export async function startShop() {
  const orderIn = (text: string) => ORDERS.find(({ id }) => text.includes(id)) ?? ORDERS[0];
  const model = await startModelServer(({ userMessage, step }) => {
    const usage = { inputTokens: 840 + 310 * step, outputTokens: 64 + 17 * step };
    return pause(900, { ...stepsFor(orderIn(userMessage))[step], usage });
  });
  const tools = await startToolServer({
    get_order: ({ raw }) => pause(250, { item: orderIn(raw).item, total: orderIn(raw).amount }),
    get_payments: ({ raw }) => pause(450, { paid: orderIn(raw).amount, refunded: 0 }),
    refund: ({ raw }) => pause(600, { refunded: orderIn(raw).amount }),
  });
  const executor = { model: 'scripted', price: { input: 1.25, output: 10 } };
  return {
    agents: { 'refunds.yaml': agentFile('refunds', { model, tools }, TOOLS, { executor }) },
    close: () => Promise.all([model.close(), tools.close()]),
  };
}
