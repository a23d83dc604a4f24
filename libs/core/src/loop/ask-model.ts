import type { Answer, ModelRequest } from '../agent/model';
import { fillPrompt } from '../agent/template';
import { presentable } from '../failure';
import type { Step } from '../journal/entry';
import type { Journal } from '../journal/journal';
import { messagesOf } from '../state/history';
import type { RunState } from '../state/run-state';
import type { Turn } from './agent';
import { backoffMs, pause } from './backoff';
import { identifyCalls } from './call-ids';
import { finalFailure } from './next-action';
import { PartialWriter } from './partial-writer';

/** A longer wait is spent in the database, where it holds no worker. */
const LONGEST_PAUSE_MS = 2000;

export async function askModel(turn: Turn, journal: Journal, stop: AbortController): Promise<void> {
  if (!(await journal.commit())) return;
  const { model } = turn.agent;
  const partial = new PartialWriter(journal, () => stop.abort());
  const outcome = await model.answer(requestFor(turn, journal.state), {
    signal: stop.signal,
    onDelta: (delta) => partial.add(delta),
  });
  const unwritten = await partial.close();

  if (outcome.kind === 'answered') {
    journal.stage(stepOf(turn, journal.state, outcome.answer));
    return;
  }
  if (stop.signal.aborted) return;
  journal.stage(...unwritten, { type: 'step_failed', failure: presentable(outcome.failure) });
  if (finalFailure(journal.state, model.retries)) return;

  const delayMs = backoffMs(journal.state.stepFailures.length, outcome.retryAfterMs);
  if (delayMs > LONGEST_PAUSE_MS) await journal.commit({ status: 'PENDING', delayMs });
  else await pause(delayMs, stop.signal);
}

function requestFor({ agent, run, earlier }: Turn, state: RunState): ModelRequest {
  return {
    instructions: fillPrompt(agent.prompt, run),
    messages: [...earlier, state].flatMap(messagesOf),
    tools: agent.tools,
  };
}

function stepOf({ run }: Turn, state: RunState, answer: Answer): Step {
  const { text, reasoning, usage, native } = answer;
  const calls = identifyCalls(run.id, state, answer.calls);
  return { type: 'step', text, reasoning: reasoning || undefined, calls, usage, native };
}
