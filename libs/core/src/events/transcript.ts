import { listInheritedTurns } from '../forks/fork';
import { listStepCalls, type RunState } from '../state/run-state';
import { toToolCallView, type ToolCallView } from '../state/views';

export interface TranscriptMessage {
  role: 'USER' | 'ASSISTANT';
  text: string;
  reasoning?: string;
  toolCalls: ToolCallView[];
}

/** A run as a person reads it: what a fork copied, the message, and one answer for each step. */
export function toTranscript(state: RunState): TranscriptMessage[] {
  return [...listInheritedTurns(state.start), state].flatMap((turn) => [
    { role: 'USER', text: turn.start.message, toolCalls: [] },
    ...listAnswers(turn),
  ]);
}

function listAnswers(state: RunState): TranscriptMessage[] {
  const { steps, partial, ending } = state;
  const answers = steps.map((step): TranscriptMessage => ({
    role: 'ASSISTANT',
    text: step.withheld ? '' : step.text,
    reasoning: step.withheld ? undefined : step.reasoning,
    toolCalls: listStepCalls(state, step)
      .filter(({ phase }) => phase.kind !== 'requested')
      .map((call) => toToolCallView(state, call)),
  }));
  const last = answers.at(-1);
  if (last && ending?.status === 'COMPLETED') last.text = ending.text ?? last.text;
  if (partial.text || partial.reasoning) {
    const reasoning = partial.reasoning || undefined;
    answers.push({ role: 'ASSISTANT', text: partial.text, reasoning, toolCalls: [] });
  }
  return answers;
}
