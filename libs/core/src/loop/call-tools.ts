import type { AttemptReport } from '../agent/tool';
import type { Journal } from '../journal/journal';
import { callOf } from '../state/run-state';
import type { PlannedAttempt } from './action';
import type { Turn } from './agent';
import { backoffMs, pause } from './backoff';
import { factsOf } from './prepare-call';

const NOT_SENT: AttemptReport = {
  outcome: {
    kind: 'failed',
    error: { code: 'not_sent', message: 'The call was never sent, and had no effect.' },
  },
};

/** Records the attempts, then sends them side by side. Each result is committed as it arrives. */
export async function callTools(
  turn: Turn,
  journal: Journal,
  attempts: PlannedAttempt[],
): Promise<void> {
  await pauseBeforeRepeats(journal, attempts);
  journal.stage(...attempts.map(({ entry }) => entry));
  if (!(await journal.commit())) return;
  await Promise.all(attempts.map((attempt) => send(turn, journal, attempt)));
}

/** Before the attempts are recorded, so that a cancel in the meantime still stops them. */
async function pauseBeforeRepeats({ state }: Journal, attempts: PlannedAttempt[]): Promise<void> {
  const repeats = attempts.filter(({ entry }) => entry.effect !== 'write');
  const errors = Math.max(0, ...repeats.map(({ entry }) => callOf(state, entry.callId).errors));
  if (errors > 0) await pause(backoffMs(errors));
}

async function send(turn: Turn, journal: Journal, planned: PlannedAttempt): Promise<void> {
  const { callId, arguments: args, key } = planned.entry;
  const { attempts: attempt } = callOf(journal.state, callId);

  const maySend = await journal.holdsLease();
  const sentAt = performance.now();
  const report = maySend
    ? await planned.tool.call(args, {
        ...factsOf(turn, journal.state, callId),
        idempotencyKey: key,
      })
    : NOT_SENT;
  const durationMs = Math.round(performance.now() - sentAt);
  journal.stage({
    type: 'result',
    callId,
    attempt,
    durationMs,
    ...turn.agent.redactor.report(report),
  });
  await journal.commit();
}
