import type { Message, ModelRequest } from '../agent/model';
import type { RunState } from '../state/run-state';
import type { Turn } from '../state/turn';
import { toMessages } from './history';
import { type ConversationHistory, getPast } from './conversation-history';
import { buildRequest } from './request';

const CHARACTERS_IN_A_TOKEN = 4;

// Shares of the context window.
const COMPACT_FROM = 0.8;
const KEPT_WORD_FOR_WORD = 0.25;
const SUMMARISED_AT_ONCE = 0.5;

const INSTRUCTIONS =
  'Summarise this conversation for an assistant that will continue it and sees nothing else. ' +
  'Keep what the user wants, the facts and ids that were found, and every action that was taken, ' +
  'declined or left with an unknown outcome. Write only the summary.';

/** The oldest turns, once the next request would come near the window. The record keeps them. */
export function findTurnsToSummarize(turn: Turn, state: RunState): ConversationHistory | undefined {
  const { contextWindow } = turn.agent;
  if (contextWindow === undefined || turn.earlier.length === 0) return undefined;
  const { summary, turns } = getPast(turn, state);
  if (turns.length === 0) return undefined;

  const { instructions, messages, tools } = buildRequest(turn, state);
  const size = JSON.stringify([instructions, tools]).length + toPlainText(messages).length;
  // The provider's own count of the last request corrects the estimate where it is higher.
  const counted = state.contextTokens ?? turns.at(-1)?.contextTokens ?? 0;
  const tokens = Math.max(size / CHARACTERS_IN_A_TOKEN, counted);
  if (tokens < contextWindow * COMPACT_FROM) return undefined;

  const shares = turns.map(
    (past) => (toPlainText(toMessages(past)).length * (tokens / size)) / contextWindow,
  );
  const kept = countWithin(shares.toReversed(), KEPT_WORD_FOR_WORD);
  const count = Math.min(turns.length - kept, countWithin(shares, SUMMARISED_AT_ONCE));
  return { summary, turns: turns.slice(0, Math.max(count, 1)) };
}

/** One turn can be too long even to summarise. Its middle is then left out. */
export function buildSummaryRequest({ agent }: Turn, messages: Message[]): ModelRequest {
  const half = ((agent.contextWindow ?? Infinity) * COMPACT_FROM * CHARACTERS_IN_A_TOKEN) / 3;
  const whole = toPlainText(messages);
  const text =
    whole.length > 2 * half ? `${whole.slice(0, half)}\n[…]\n${whole.slice(-half)}` : whole;
  return { instructions: INSTRUCTIONS, messages: [{ role: 'user', text }], tools: [] };
}

function countWithin(shares: number[], limit: number): number {
  let sum = 0;
  return shares.filter((share) => (sum += share) <= limit).length;
}

function toPlainText(messages: Message[]): string {
  return messages
    .map((message) => {
      if (message.role === 'tool') return `result of ${message.name}: ${message.content}`;
      const lines =
        message.role === 'assistant'
          ? message.calls.map((call) => `\ncall of ${call.name}: ${call.arguments}`)
          : (message.files ?? []).map(({ name }) => `\nattached file: ${name}`);
      return `${message.role}: ${message.text}${lines.join('')}`;
    })
    .join('\n\n');
}
