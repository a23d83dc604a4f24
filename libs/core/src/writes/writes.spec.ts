import fc from 'fast-check';
import { MemoryRun, scriptedAgent } from '../../../../test/support/memory-run';
import { forkOf } from '../forks/fork';

const person = (name: string, role = 'MEMBER', groups: string[] = []) => ({
  id: name,
  email: `${name}@example.com`,
  role,
  groups,
});
const [owner, clerk] = [person('owner', 'OWNER'), person('clerk', 'MEMBER', ['finance'])];
const requester = { ...person('member'), id: 'user' };

const rule = (keys = {}) => ({ on: 'tool_call', tools: ['pay'], action: 'ask', ...keys });
const OVER_100 = rule({ when: 'args.amount > 100', by: ['group:finance'] });

const error = { code: 'broke', message: 'It broke.' };
const OUTCOMES = {
  succeeded: { kind: 'succeeded', result: 'paid' },
  failed: { kind: 'failed', error },
  unsure: { kind: 'unsure', error },
  unknown: { kind: 'unknown', error },
};

/** Each step is a list of amounts to pay. The tool answers with these outcomes, and then succeeds. */
async function play(steps, { outcomes = [], rules = [], tool = {}, start = {} } = {}) {
  const sent = [];
  const call = async ({ amount }, { idempotencyKey }) => {
    sent.push({ amount, key: idempotencyKey });
    return { outcome: OUTCOMES[outcomes[sent.length - 1] ?? 'succeeded'] };
  };
  const calls = steps.map((amounts, step) =>
    amounts.map((amount, index) => ({
      id: `call_${step}_${index}`,
      name: 'pay',
      arguments: typeof amount === 'string' ? amount : JSON.stringify({ amount }),
    })),
  );
  const agent = { ...scriptedAgent(calls, { pay: { call, ...tool } }), rules };
  const run = new MemoryRun(agent, start);
  await run.activate();
  return {
    run,
    agent,
    sent,
    paid: () => sent.map(({ amount }) => amount),
    told: () => agent.requests.at(-1).messages.flatMap(({ content }) => content ?? []),
    kinds: () => run.holds.map(({ kind }) => kind),
    async decide(by, decision = {}) {
      const decisions = run.holds.map(({ toolCallId }) => ({ toolCallId, approved: true }));
      run.decide(
        decisions.map((each) => ({ ...each, ...decision })),
        by,
      );
      if (run.status === 'PENDING') await run.activate();
    },
  };
}

test.each([
  // The first call's outcome, whether a rule names the tool, the second call, and its hold.
  ['failed', true, 5, undefined],
  ['failed', false, 5, undefined],
  ['unsure', false, 5, 'IN_DOUBT'],
  ['unsure', false, 6, undefined],
  ['unsure', true, 5, 'IN_DOUBT'],
  ['unsure', true, 6, 'IN_DOUBT'],
  ['succeeded', false, 5, undefined],
  ['succeeded', true, 5, 'REPEAT'],
  ['succeeded', true, 6, undefined],
])('after a write of 5 that %s (guarded: %s), one of %d is held as %s', async (...row) => {
  const [outcome, isGuarded, second, kind] = row;
  const rules = isGuarded ? [OVER_100] : [];

  const { paid, kinds } = await play([[5], [second]], { outcomes: [outcome], rules });

  expect(kinds()).toEqual(kind ? [kind] : []);
  expect(paid()).toEqual(kind ? [5] : [5, second]);
});

test('however a model retries, no guarded payment that may have happened is sent again unasked', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 3 }), {
        maxLength: 5,
      }),
      fc.array(fc.constantFrom(...Object.keys(OUTCOMES)), { maxLength: 15 }),
      async (steps, outcomes) => {
        const { paid } = await play(steps, { outcomes, rules: [OVER_100] });
        const effects = paid().filter((_, index) => outcomes[index] !== 'failed');
        expect(effects).toEqual([...new Set(effects)]);
      },
    ),
    { seed: 1, numRuns: 200 },
  ));

describe('after an unsure write', () => {
  const outcomes = ['unsure'];

  test('the model reads the error, and that it may have taken effect', async () => {
    const { told } = await play([[5]], { outcomes });
    expect(told()).toEqual([
      expect.stringMatching(/It broke\.\n.*may or may not have taken effect/),
    ]);
  });

  test('arguments are compared as values, not as text', async () => {
    const steps = [['{"amount":5,"to":"a"}'], ['{ "to": "a", "note": null, "amount": 5.0 }']];
    expect((await play(steps, { outcomes })).kinds()).toEqual(['IN_DOUBT']);
  });

  test('an approved retry has the first key, and settles the matter', async () => {
    const { sent, decide, run } = await play([[5], [5], [5]], { outcomes });

    await decide(requester);

    expect(run.status).toBe('COMPLETED');
    expect(sent.map(({ key }) => key === sent[0].key)).toEqual([true, true, false]);
  });

  test('a retry that is unsure too needs a decision of its own', async () => {
    const { paid, decide, kinds } = await play([[5], [5], [5]], { outcomes: ['unsure', 'unsure'] });
    await decide(requester);
    expect([paid(), kinds()]).toEqual([[5, 5], ['IN_DOUBT']]);
  });

  test('approving another call frees the rest, but not the very same one', async () => {
    const { paid, decide, kinds } = await play([[5], [6], [7], [5]], {
      outcomes,
      rules: [OVER_100],
    });
    await decide(clerk);
    expect([paid(), kinds()]).toEqual([[5, 6, 7], ['IN_DOUBT']]);
  });

  test('a read is only a failure', async () => {
    const { paid, told } = await play([[5], [5]], { outcomes, tool: { effect: 'read' } });
    expect([paid(), told()[0]]).toEqual([[5, 5], 'Error (broke): It broke.']);
  });

  test('the next turn knows of it', async () => {
    const first = await play([[5], []], { outcomes });
    const { agent, sent } = await play([[], [], [], [5]]);
    const next = first.run.nextTurn({ ...agent, model: answering([5]) });

    await next.activate();

    expect([sent, next.holds.map(({ kind }) => kind)]).toEqual([[], ['IN_DOUBT']]);
  });

  test('a fork that copied it knows of it', async () => {
    const { run } = await play([[5]], { outcomes });
    const source = { runId: 'original', state: run.state, earlier: [] };
    const fork = forkOf(source, { afterStep: 1, hasMessage: false, to: run.state.start });

    expect((await play([[5], [5]], { start: { fork } })).kinds()).toEqual(['IN_DOUBT']);
  });
});

function answering(amounts: number[]) {
  const calls = amounts.map((amount) => ({
    id: '',
    name: 'pay',
    arguments: `{"amount":${amount}}`,
  }));
  const usage = { inputTokens: 1, outputTokens: 1 };
  const answer = { text: '', reasoning: '', calls, usage };
  return { retries: 0, answer: async () => ({ kind: 'answered', answer }) };
}

describe('identical writes in one step', () => {
  test('are sent once, and the twin says so', async () => {
    const { paid, told } = await play([[5, 6, 5]]);
    expect(paid()).toEqual([5, 6]);
    expect(told()).toEqual([
      'paid',
      'paid',
      expect.stringMatching(/not sent.*call_0_0.*succeeded/),
    ]);
  });

  test('share one hold and its denial', async () => {
    const { paid, kinds, decide, told } = await play([[500, 500]], { rules: [OVER_100] });
    expect(kinds()).toEqual(['TOOL_CALL']);

    await decide(clerk, { approved: false });

    expect([paid(), told()[1]]).toEqual([[], expect.stringContaining('duplicate_call')]);
  });

  test('stay one when the first is edited', async () => {
    const { paid, decide } = await play([[500, 500]], { rules: [OVER_100] });
    await decide(clerk, { arguments: { amount: 200 } });
    expect(paid()).toEqual([200]);
  });

  test('that differ by a null are not merged, and the second meets the gate', async () => {
    const steps = [['{"amount":5}', '{"amount":5,"note":null}']];
    expect((await play(steps)).paid()).toEqual([5, 5]);
    const { paid, kinds } = await play(steps, { rules: [OVER_100] });
    expect([paid(), kinds()]).toEqual([[5], ['REPEAT']]);
  });

  test.each([[{ effect: 'read' }], [{ repeat: 'allow' }]])('all run with %j', async (tool) => {
    expect((await play([[5, 5], [5]], { tool, rules: [OVER_100] })).paid()).toEqual([5, 5, 5]);
  });
});

test.each([[[[5], [500]]], [[[5, 500]]], [[[400, 500]]]])(
  'a call that is edited into another of %j is held as a repeat',
  async (steps) => {
    const { paid, decide, kinds } = await play(steps, { rules: [OVER_100] });
    await decide(clerk, { arguments: { amount: 5 } });
    expect([paid(), kinds()]).toEqual([[5], ['REPEAT']]);
  },
);

describe('after a denial', () => {
  test('the parts of the payment go to the same approvers', async () => {
    const { paid, run, decide } = await play([[190], [94, 96]], { rules: [OVER_100] });

    await decide(clerk, { approved: false });

    expect(paid()).toEqual([]);
    expect(run.holds.map(({ rules }) => rules[0].by)).toEqual(Array(2).fill(['group:finance']));
    await expect(decide(requester)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await decide(clerk);
    expect(paid()).toEqual([94, 96]);
  });

  test('a hold that ran out counts as one', async () => {
    const { paid, run, kinds } = await play([[190], [94]], {
      rules: [{ ...OVER_100, expiresMs: 9 }],
    });
    run.wait(10);
    await run.activate();
    expect([paid(), kinds()]).toEqual([[], ['TOOL_CALL']]);
  });

  test('its rules are inherited once, however many calls were denied', async () => {
    const { run, decide } = await play([[190], [189], [188], [187], [186]], { rules: [OVER_100] });
    for (let denials = 0; denials < 4; denials++) await decide(clerk, { approved: false });
    expect(run.holds[0].rules).toHaveLength(1);
  });

  test('a rule that denies holds nothing else', async () => {
    const rules = [rule({ when: 'args.amount > 100', action: 'deny' })];
    expect((await play([[190], [94]], { rules })).paid()).toEqual([94]);
  });
});

describe('a doubt or a repeat on a guarded tool', () => {
  const cases = { doubt: [[[5]], ['unknown']], repeat: [[[5], [5]], []] };

  test.each(
    Object.keys(cases).flatMap((kind) => [
      [kind, OVER_100, clerk, true],
      [kind, OVER_100, owner, true],
      [kind, OVER_100, requester, false],
      [kind, rule({ when: 'false' }), requester, true],
      [kind, rule({ when: 'false', notRequester: true }), requester, false],
      [kind, rule({ when: 'false', action: 'deny' }), requester, false],
      [kind, rule({ when: 'false', action: 'deny' }), owner, true],
    ]),
  )('a %s under %j: %j decides it: %s', async (kind, guard, by, decides) => {
    const [steps, outcomes] = cases[kind];
    const { paid, decide } = await play(steps, { outcomes, rules: [guard] });

    const refusal = await decide(by).catch(({ code }) => code);

    expect([refusal, paid()]).toEqual(decides ? [undefined, [5, 5]] : ['FORBIDDEN', [5]]);
  });

  test('an owner cannot let a repeat past the rule that holds it', async () => {
    const { paid, decide, kinds } = await play([[500], [500]], { rules: [OVER_100] });
    await decide(clerk);

    await decide(owner);
    expect([paid(), kinds()]).toEqual([[500], ['REPEAT']]);
    await decide(clerk);
    expect(paid()).toEqual([500, 500]);
  });
});

test.each([
  [{}, /^A person confirmed that this call took effect\.[^{]*$/],
  ['Receipt 7', /^Receipt 7$/],
])('"It happened" with %j reaches the model as a success', async (result, text) => {
  const { paid, decide, told } = await play([[5]], { outcomes: ['unknown'] });
  await decide(owner, { result });
  expect([paid(), told()]).toEqual([[5], [expect.stringMatching(text)]]);
});

describe('one person with two accounts', () => {
  const withToken = (of) => ({
    ...of,
    id: 'other',
    email: of.email.toUpperCase(),
    groups: ['finance'],
    external: { userId: 'u', organizationId: 'o' },
  });

  test('counts once in a quorum', async () => {
    const { paid, decide } = await play([[500]], { rules: [{ ...OVER_100, quorum: 2 }] });
    await decide(clerk);
    await expect(decide(withToken(clerk))).rejects.toMatchObject({ code: 'CONFLICT' });
    expect(paid()).toEqual([]);
  });

  test('is the requester under both', async () => {
    const { decide } = await play([[500]], { rules: [{ ...OVER_100, notRequester: true }] });
    await expect(decide(withToken(requester))).rejects.toMatchObject({ code: 'FORBIDDEN' });
  });
});

test('a new rule holds an approved call again, with the votes that still count', async () => {
  const { run, agent, paid, decide } = await play([[500]], { rules: [OVER_100] });
  agent.rules = [OVER_100, rule({ by: ['role:owner'] })];

  await decide(clerk);

  expect([paid(), run.holds[0].approvedBy]).toEqual([[], [clerk]]);
  await decide(owner);
  expect(paid()).toEqual([500]);
});

test('a write that was out when its run failed is a doubt for the next turn', async () => {
  const { run, agent, sent } = await play([[5]]);
  run.checkpoints.splice(2);
  run.add({ type: 'failed', failure: { code: 'crash_loop', message: '' } });
  const next = run.nextTurn({ ...agent, model: answering([5]) });

  await next.activate();

  expect([sent.length, next.holds.map(({ kind }) => kind)]).toEqual([1, ['IN_DOUBT']]);
});

test('who approved a retry of an unknown write is asked again once it is known to have succeeded', async () => {
  const tool = { onDoubt: 'report' };
  const { run, paid, decide, kinds } = await play([[5], [5]], { outcomes: ['unknown'], tool });
  const late = { callId: 'call_0_0', attempt: 1, durationMs: 1, late: true };
  run.add({ type: 'result', ...late, outcome: OUTCOMES.succeeded });

  await decide(owner);

  expect([paid(), kinds()]).toEqual([[5], ['REPEAT']]);
});
