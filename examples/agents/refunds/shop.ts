import { appendFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ToolError } from 'holdpoint';

const LEDGER = process.env.REFUNDS_LEDGER || join(__dirname, 'ledger.jsonl');

const ORDERS = [
  { id: 'A-1001', item: 'desk lamp', total: 149 },
  { id: 'A-1002', item: 'keyboard', total: 49.5 },
  { id: 'A-1003', item: 'standing desk', total: 1250 },
];

interface Entry {
  order: string;
  amount: number;
  at: string;
}

export async function getOrder({ id }: { id: string }) {
  const order = findOrder(id);
  const refunds = (await readLedger()).filter((entry) => entry.order === order.id);
  const cents = refunds.reduce((sum, { amount }) => sum + Math.round(amount * 100), 0);
  return { ...order, refunded: cents / 100 };
}

/** Pays every time that it is called. Calling it only once is Holdpoint's job. */
export async function refund({ id, amount }: { id: string; amount: number }): Promise<Entry> {
  const order = findOrder(id);
  if (amount > order.total)
    throw new ToolError('too_much', `Order ${order.id} cost only ${order.total} dollars.`);
  const entry = { order: order.id, amount, at: new Date().toISOString() };
  // One short append is one write, so workers that refund at the same time cannot mix their lines.
  await appendFile(LEDGER, `${JSON.stringify(entry)}\n`);
  return entry;
}

function findOrder(id: string) {
  const order = ORDERS.find((candidate) => candidate.id === id.toUpperCase());
  if (order) return order;
  throw new ToolError(
    'no_order',
    `There is no order ${id}. Try ${ORDERS.map(({ id }) => id).join(', ')}.`,
  );
}

async function readLedger(): Promise<Entry[]> {
  const text = await readFile(LEDGER, { encoding: 'utf8', flag: 'a+' });
  // What follows the last line end is nothing, or a line that is still being written.
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line) as Entry);
}
