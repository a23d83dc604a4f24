import fc from 'fast-check';
import { MemoryRun, scriptedAgent } from '../../../../test/support/memory-run';
import { Refusal } from '../refusal';

const PEOPLE = 4;
const amounts = fc.constantFrom(50, 150, 1500, 5000);

const rules = fc.array(
  fc.record({
    above: fc.constantFrom(0, 100, 100, 1000, 4000),
    action: fc.constantFrom('ask', 'ask', 'ask', 'ask', 'ask', 'deny'),
    by: fc.constantFrom(
      undefined,
      ['group:finance'],
      ['role:admin'],
      ['group:finance', 'user:1@example.com'],
    ),
    quorum: fc.constantFrom(1, 1, 2),
    notRequester: fc.boolean(),
    expiresMs: fc.constantFrom(undefined, undefined, 30),
    onExpiry: fc.constantFrom('deny', 'fail'),
  }),
  { minLength: 1, maxLength: 3 },
);

/** The first of them starts the run. */
const members = fc
  .array(
    fc.record({
      role: fc.constantFrom('OWNER', 'ADMIN', 'ADMIN', 'MEMBER', 'VIEWER'),
      groups: fc.constantFrom([], ['finance'], ['finance']),
    }),
    { minLength: PEOPLE, maxLength: PEOPLE },
  )
  .map((people) =>
    people.map((person, id) => ({ ...person, id: `${id}`, email: `${id}@example.com` })),
  );

const moves = fc.array(
  fc.record({
    kind: fc.constantFrom(
      ...Array(8).fill('approve'),
      'edit',
      'edit',
      'edit',
      'deny',
      'wait',
      'cancel',
      'retry',
    ),
    who: fc.nat(PEOPLE - 1),
    amount: amounts,
    /** Whether the member acts on the first hold that there ever was, from a page left open. */
    isStale: fc.constantFrom(false, false, false, false, true),
  }),
  { minLength: 4, maxLength: 14 },
);

/** The policy as its author would explain it, written without the code under test. */
function counts(rule, voter, requester) {
  if (voter.role === 'VIEWER' || (rule.notRequester && voter === requester)) return false;
  if (!rule.by) return voter === requester || ['OWNER', 'ADMIN'].includes(voter.role);
  const names = [
    `role:${voter.role.toLowerCase()}`,
    `user:${voter.email}`,
    `group:${voter.groups[0]}`,
  ];
  return rule.by.some((name) => names.includes(name));
}

async function play(policy, people, asked, script) {
  const matching = (amount) => policy.filter(({ above }) => amount > above);
  const model = {
    amount: asked,
    rules: new Set(matching(asked)),
    voters: new Set(),
    isDead: false,
  };
  const ran = [];
  const call = async (args) => {
    ran.push({ args, ...model, rules: [...model.rules], voters: [...model.voters] });
    return { outcome: { kind: 'succeeded', result: 'paid' } };
  };
  const pay = { id: 'pay', name: 'pay', arguments: JSON.stringify({ amount: asked }) };
  const agent = scriptedAgent([[pay]], { pay: { call, parameters: {} } });
  agent.rules = policy.map(({ above, ...rule }, index) => ({
    ...rule,
    name: `${index}`,
    on: 'tool_call',
    tools: ['pay'],
    when: `args.amount > ${above}`,
  }));
  const run = new MemoryRun(agent, { user: people[0] });
  await run.activate();

  for (const { kind, who, amount, isStale } of script) {
    const [hold] = run.holds;
    if (kind === 'retry' && run.status === 'FAILED') {
      run.add({ type: 'retried', by: people[who] });
      Object.assign(model, { voters: new Set(), isDead: false });
    } else if (run.status !== 'AWAITING_APPROVAL' || kind === 'retry') {
      continue;
    } else if (kind === 'wait') {
      run.wait(20);
      model.isDead ||= hold.expiresAt?.getTime() <= run.now;
    } else if (kind === 'cancel') {
      run.add({ type: 'cancelled', by: people[who] });
      model.isDead = true;
    } else {
      const decision = {
        toolCallId: isStale ? 'pay' : hold.toolCallId,
        approved: kind !== 'deny',
        arguments: kind === 'edit' ? { amount } : undefined,
      };
      try {
        run.decide([decision], people[who]);
      } catch (error) {
        if (error instanceof Refusal) continue;
        throw error;
      }
      if (kind === 'edit' && amount !== model.amount) {
        Object.assign(model, { amount, voters: new Set() });
        for (const rule of matching(amount)) model.rules.add(rule);
      }
      model.voters.add(people[who]);
      model.isDead ||= kind === 'deny' || decision.toolCallId !== hold.toolCallId;
    }
    await run.activate();
  }
  return { ran, model, run };
}

test('a call runs only with arguments that every rule holding it approved', async () => {
  const seen = { approved: 0, edited: 0, byQuorum: 0 };
  const property = fc.asyncProperty(
    rules,
    members,
    amounts,
    moves,
    async (policy, people, asked, script) => {
      const { ran, model, run } = await play(policy, people, asked, script);
      const isMet = (rule, voters) =>
        rule.action === 'ask' &&
        voters.filter((voter) => counts(rule, voter, people[0])).length >= rule.quorum;

      expect(ran.length).toBeLessThanOrEqual(1);
      for (const { args, amount, rules: holding, voters, isDead } of ran) {
        expect({ args, isDead }).toEqual({ args: { amount }, isDead: false });
        expect(holding.filter((rule) => !isMet(rule, voters))).toEqual([]);
        seen.approved += Number(holding.length > 0);
        seen.edited += Number(amount !== asked);
        seen.byQuorum += Number(holding.some(({ quorum }) => quorum > 1));
      }
      // And the other way: a call that has all its approvals does not go on waiting.
      const hasApprovals = [...model.rules].every((rule) => isMet(rule, [...model.voters]));
      expect(hasApprovals && run.status === 'AWAITING_APPROVAL').toBe(false);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(20);
});
