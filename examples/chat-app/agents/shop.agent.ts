import { tool } from 'ai';
import { defineAgent } from 'holdpoint';
import { z } from 'zod';

const ORDERS = [
  { id: 'A-1001', item: 'desk lamp', total: 149 },
  { id: 'A-1002', item: 'notebook set', total: 49 },
];

const getOrder = tool({
  description: 'Look up an order',
  inputSchema: z.object({ id: z.string() }),
  execute: ({ id }) => {
    const order = ORDERS.find((each) => each.id === id.toUpperCase());
    if (!order) throw new Error(`There is no order ${id}.`);
    return order;
  },
});

const refund = tool({
  description: 'Pay money back on an order',
  inputSchema: z.object({ id: z.string(), amount: z.number().positive() }),
  needsApproval: ({ amount }) => amount >= 100,
  // A real shop calls its payment provider here.
  execute: ({ id, amount }) => ({ order: id, refunded: amount }),
});

export default defineAgent({
  name: 'shop',
  prompt: 'You refund orders. Look the order up first. If a refund is declined, do not try again.',
  executor: { model: 'openai/gpt-5-mini' },
  tools: { getOrder: { ...getOrder, effect: 'read' }, refund },
});
