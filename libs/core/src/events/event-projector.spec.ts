import fc from 'fast-check';
import { MemoryRun, scriptedAgent } from '../../../../test/support/memory-run';
import { EventProjector } from './event-projector';

const answers = {
  call: async () => ({ outcome: { kind: 'succeeded', result: 'ok' }, receipts: ['receipt'] }),
};

async function finishedRun(steps: string[][], approved: boolean, crash = {}) {
  const calls = steps.map((names) => names.map((name) => ({ id: '', name, arguments: '{}' })));
  const run = new MemoryRun(scriptedAgent(calls, { look: answers, pay: answers }, ['pay']));
  run.crash = crash;
  for (let turns = 0; !run.state.ending && turns < 20; turns++) {
    if ((await run.activate()) !== 'AWAITING_APPROVAL') continue;
    run.decide(run.holds.map(({ toolCallId }) => ({ toolCallId, approved })));
  }
  return run;
}

function project(entries) {
  return new EventProjector().push({ at: 0, entries });
}

test('an approved call starts only after its decision, and a denied one never starts', async () => {
  const middleOf = async (approved) =>
    project((await finishedRun([['pay']], approved)).entries)
      .slice(1, -2)
      .map(({ type, toolCall }) => `${type} ${toolCall?.status}`);
  expect(await middleOf(true)).toEqual([
    'approval_requested HELD',
    'approval_decided RUNNING',
    'tool_call_started RUNNING',
    'tool_call_completed SUCCEEDED',
  ]);
  expect(await middleOf(false)).toEqual([
    'approval_requested HELD',
    'approval_decided DENIED',
    'tool_call_failed DENIED',
  ]);
});

test('events have no gaps, and are the same wherever a reader pauses', async () => {
  const steps = fc.array(fc.array(fc.constantFrom('look', 'pay'), { minLength: 1, maxLength: 3 }), {
    maxLength: 3,
  });
  const crash = fc.record({ after: fc.integer({ min: 2, max: 12 }) });
  const property = fc.asyncProperty(
    steps,
    fc.boolean(),
    crash,
    fc.nat(),
    async (names, approved, death, place) => {
      const { entries, state } = await finishedRun(names, approved, death);
      const whole = project(entries);
      expect(whole.map(({ sequence }) => sequence)).toEqual(whole.map((_, at) => at + 1));
      expect(whole.at(-1)?.type).toBe('response_completed');
      const ended = whole.filter(({ type }) => /^tool_call_(completed|failed)$/.test(type));
      expect(ended.map(({ toolCall }) => toolCall?.id).sort()).toEqual(
        [...state.calls.keys()].sort(),
      );

      const projector = new EventProjector();
      const split = place % entries.length;
      const parts = [entries.slice(0, split), entries.slice(split)];
      // Each part is written out before the next is read, as a stream does.
      const sent = parts.flatMap((part) =>
        projector.push({ at: 0, entries: part }).map((event) => JSON.stringify(event)),
      );
      expect(sent).toEqual(whole.map((event) => JSON.stringify(event)));
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 100 });
});
