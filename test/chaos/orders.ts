import fc from 'fast-check';

/** One customer's request, and everything that will go wrong with it. */
export interface Order {
  /** Also the run's message and its idempotency key. */
  id: string;
  /** Each plot has the calls of the one before: three side by side, a refund, a sub-agent. */
  plot: 'plain' | 'refund' | 'courier';
  /** What the approvers do with its holds. In a race, one approves while the other denies. */
  verdict: 'approve' | 'edit' | 'deny' | 'race';
  /** Whether they look a call in doubt up at the tool, or leave it unknown. */
  doubt: 'look' | 'leave';
  /** Each of these happens once. */
  model: 'answers' | 'fails' | 'stalls' | 'refuses';
  tool: 'answers' | 'hangs' | 'fails' | 'hangs up';
  customer: 'waits' | 'cancels' | 'writes again';
}

function weighted<Value extends string>(weights: Record<Value, number>) {
  const choices = Object.entries<number>(weights).map(([value, weight]) => ({
    arbitrary: fc.constant(value as Value),
    weight,
  }));
  return fc.oneof(...choices);
}

const anyOrder = fc.record({
  plot: weighted({ plain: 2, refund: 1, courier: 1 }),
  verdict: weighted({ approve: 3, edit: 3, deny: 1, race: 3 }),
  doubt: weighted({ look: 5, leave: 1 }),
  model: weighted({ answers: 20, fails: 1, stalls: 1, refuses: 1 }),
  tool: weighted({ answers: 20, hangs: 1, fails: 1, 'hangs up': 1 }),
  customer: weighted({ waits: 20, cancels: 1, 'writes again': 2 }),
});

export function ordersFrom(seed: number, count: number): Order[] {
  return fc
    .sample(anyOrder, { seed, numRuns: count, unbiased: true })
    .map((order, index) => ({ id: `order-${index + 1}`, ...order }));
}

/** An order with no misfortune of its own. */
export function orderOf(id: string, traits: Partial<Order> = {}): Order {
  const calm = { model: 'answers', tool: 'answers', customer: 'waits' } as const;
  return { id, plot: 'plain', verdict: 'approve', doubt: 'look', ...calm, ...traits };
}
