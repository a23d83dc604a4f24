import { inheritedTurns } from '../forks/fork';
import { callsOf, type RunState } from '../state/run-state';
import { toolCallView, type ToolCallView } from '../state/views';

export interface TranscriptMessage {
  role: 'USER' | 'ASSISTANT';
  text: string;
  reasoning?: string;
  toolCalls: ToolCallView[];
}

/** A run as a person reads it: what a fork copied, the message, and one answer for each step. */
export function transcriptOf(state: RunState): TranscriptMessage[] {
  return [...inheritedTurns(state.start), state].flatMap((turn) => [
    { role: 'USER', text: turn.start.message, toolCalls: [] },
    ...answersOf(turn),
  ]);
}

function answersOf(state: RunState): TranscriptMessage[] {
  const { steps, partial, ending } = state;
  const answers = steps.map((step): TranscriptMessage => ({
    role: 'ASSISTANT',
    text: step.withheld ? '' : step.text,
    reasoning: step.withheld ? undefined : step.reasoning,
    toolCalls: callsOf(state, step)
      .filter(({ phase }) => phase.kind !== 'requested')
      .map((call) => toolCallView(state, call)),
  }));
  const last = answers.at(-1);
  if (last && ending?.status === 'COMPLETED') last.text = ending.text ?? last.text;
  if (partial.text || partial.reasoning) {
    const reasoning = partial.reasoning || undefined;
    answers.push({ role: 'ASSISTANT', text: partial.text, reasoning, toolCalls: [] });
  }
  return answers;
}
