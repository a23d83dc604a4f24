import { answeringAgent, MemoryRun, scriptedAgent } from '../../../../test/support/memory-run';

describe('a rule on the input', () => {
  const guarded = (action) =>
    answeringAgent(() => 'Done', { rules: [{ on: 'input', tools: [], action, reason: 'Policy' }] });
  const decide = (run, approved) => run.decide([{ ...run.holds[0], approved }]);

  test('holds the message until it is approved', async () => {
    const agent = guarded('ask');
    const run = new MemoryRun(agent);
    await run.activate();
    expect(await run.activate()).toBe('AWAITING_APPROVAL');
    expect(run.holds).toMatchObject([
      { kind: 'INPUT', arguments: { input: 'Go' }, reason: 'Policy' },
    ]);
    expect(agent.requests).toEqual([]);

    decide(run, true);
    expect(await run.activate()).toBe('COMPLETED');
  });

  test('asks again, under a new id, when a denied run is retried', async () => {
    const run = new MemoryRun(guarded('ask'));
    await run.activate();
    const [first] = run.holds;
    decide(run, false);
    await run.activate();
    expect(run.state.ending).toMatchObject({ failure: { code: 'input_denied' } });

    run.add({ type: 'retried' });
    expect(await run.activate()).toBe('AWAITING_APPROVAL');
    expect(() => run.decide([{ ...first, approved: true }])).toThrow(/already denied/);
  });

  test.each([
    ['the rule denied', 'deny', () => undefined],
    ['a person denied', 'ask', (run) => (decide(run, false), run.activate())],
    ['nobody decided', 'ask', (run) => run.add({ type: 'cancelled' })],
  ])('keeps a message that %s from later turns, even once it is gone', async (_, action, end) => {
    const agent = guarded(action);
    const run = new MemoryRun(agent, { message: 'Forbidden' });
    await run.activate();
    await end(run);
    await run.nextTurn({ ...agent, rules: [] }).activate();

    expect(agent.requests).toMatchObject([{ messages: [{ text: 'Go' }] }]);
  });
});

test('a deny rule wins over an ask, and the model reads its reason', async () => {
  const call = jest.fn();
  const steps = [[{ id: 'a', name: 'db_drop', arguments: '{"table":"users"}' }]];
  const agent = scriptedAgent(steps, { db_drop: { call } }, ['*']);
  const deny = { on: 'tool_call', tools: ['db_*'], action: 'deny', reason: 'Keep {{args.table}}' };

  expect(await new MemoryRun({ ...agent, rules: [...agent.rules, deny] }).activate()).toBe(
    'COMPLETED',
  );
  expect(agent.requests[1].messages.at(-1).content).toMatch(/declined.*Keep users/);
  expect(call).not.toHaveBeenCalled();
});

test('an approver reads the reason even if one of its values is absent', async () => {
  const agent = scriptedAgent([[{ id: 'a', name: 'pay', arguments: '{"amount":5}' }]], { pay: {} });
  const reason = 'Check {{args.amount}} for fraud. Note: {{args.note}}';
  const rules = [{ on: 'tool_call', tools: ['pay'], action: 'ask', reason }];
  const run = new MemoryRun({ ...agent, rules });
  await run.activate();

  expect(run.holds).toMatchObject([{ reason: 'Check 5 for fraud. Note: (not given)' }]);
});

describe('a question', () => {
  async function asked() {
    const steps = [[{ id: 'q', name: 'ask', arguments: '{"question":"Which?"}' }]];
    const agent = scriptedAgent(steps, { ask: { kind: 'human' } });
    const run = new MemoryRun(agent);
    await run.activate();
    expect(run.holds).toMatchObject([{ kind: 'QUESTION', arguments: { question: 'Which?' } }]);
    return { run, told: () => agent.requests[1].messages.at(-1).content };
  }

  test.each([
    [{ approved: true, result: 'Blue' }, /^Blue$/],
    [{ approved: true, result: false }, /^false$/],
    [{ approved: false }, /declined/],
  ])('gives the model the decision %j', async (decision, expected) => {
    const { run, told } = await asked();
    run.decide([{ toolCallId: 'q', ...decision }]);
    await run.activate();
    expect(told()).toMatch(expected);
  });

  test('cannot be approved without an answer', async () => {
    const { run } = await asked();
    expect(() => run.decide([{ toolCallId: 'q', approved: true }])).toThrow(/give its answer/);
  });
});
