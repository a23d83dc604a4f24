import type {
  EventBody,
  EventPayloads,
  EventType,
  RunEvent as ContractEvent,
} from '@holdpoint/contract';
import { isRetryable } from '../failure';
import type { CheckpointBody, Entry } from '../journal/entry';
import type { Hold } from '../journal/hold';
import type { Call, Step } from '../journal/progress';
import { isJsonObject, type Json } from '../json';
import { apply, fold } from '../state/fold';
import { callOf, isSettled, listLatestCalls, openHolds, type RunState } from '../state/run-state';
import {
  isResultWithheld,
  getLatestText,
  getOutput,
  toToolCallView,
  type ToolCallView,
} from '../state/views';

/** An event as the server holds it, before it is serialized for a client. */
export type RunEvent = ContractEvent<ToolCallView, Date>;

type Draft = EventBody & { call?: Call };

/**
 * Turns a run's checkpoints, given in order, into its events. It depends on nothing else, so every
 * reader arrives at the same events with the same numbers, whenever it joins.
 */
export class EventProjector {
  private folded: RunState | undefined;
  private sequence = 0;

  /** As of the last checkpoint that was pushed. */
  get state(): RunState {
    if (!this.folded) throw new Error('No checkpoint has been pushed');
    return this.folded;
  }

  push({ at, entries }: CheckpointBody): RunEvent[] {
    return entries.flatMap((entry) =>
      this.buildDrafts(entry).map(({ call, ...body }) => ({
        sequence: ++this.sequence,
        ...body,
        toolCall: call ? toToolCallView(this.state, call) : null,
        createdAt: new Date(at),
      })),
    );
  }

  /** Calls and holds end in many ways, so their events come from what changed, whatever the cause. */
  private buildDrafts(entry: Entry): Draft[] {
    if (entry.type === 'started') {
      this.folded = fold([entry]);
      return [{ type: 'user_message', payload: { text: entry.message } }];
    }
    const { state } = this;
    const partial = { ...state.partial };
    const wasOpen = new Map(openHolds(state).map(({ holdId, votes }) => [holdId, votes.length]));
    const phases = new Map(listTouchedCalls(state, entry).map((call) => [call, call.phase.kind]));
    const wasInReview = listCallsInReview(state);
    apply(state, entry);
    const inReview = listCallsInReview(state);

    const decided = [...wasOpen].flatMap(([id, votes]) => {
      const hold = state.holds.get(id);
      return hold && (hold.settlement || hold.votes.length > votes) ? hold : [];
    });
    const requested = openHolds(state).filter(({ holdId }) => !wasOpen.has(holdId));
    const ended = [...phases].filter(
      ([call, was]) =>
        (call.phase.kind !== was || wasInReview.has(call)) &&
        isSettled(call) &&
        !inReview.has(call),
    );
    return [
      ...decided.map((hold) => draftApprovalDecided(state, hold)),
      ...requested.map((hold) => draftApprovalRequested(state, hold)),
      ...ended.map(([call]) =>
        callEvent(
          call.phase.kind === 'succeeded' ? 'tool_call_completed' : 'tool_call_failed',
          call,
        ),
      ),
      ...buildEntryDrafts(entry, state, partial),
    ];
  }
}

function buildEntryDrafts(entry: Entry, state: RunState, streamed: RunState['partial']): Draft[] {
  switch (entry.type) {
    case 'streamed':
      return toDeltas(entry);
    case 'step':
      return toDeltas(getUnstreamedText(entry, streamed));
    case 'step_restarted':
    case 'output_rejected':
      return [{ type: 'step_restarted', payload: {} }];
    case 'attempt':
    case 'delegated':
      return [callEvent('tool_call_started', callOf(state, entry.callId))];
    case 'compacted':
      return [{ type: 'history_compacted', payload: { throughTurn: entry.throughTurn } }];
    case 'suspended':
      return [{ type: 'run_suspended', payload: entry.suspension }];
    case 'child_reported':
      return entry.isOutOfBudget
        ? [{ type: 'run_suspended', payload: { reason: 'BUDGET', missing: [] } }]
        : [];
    case 'resumed':
      return [{ type: 'run_resumed', payload: {} }];
    case 'retried':
      // A suspended run says that it resumed when it really does.
      return state.suspension ? [] : [{ type: 'run_resumed', payload: {} }];
    case 'completed':
      return [
        ...toDeltas({ text: entry.text ?? findCopiedAnswer(state) }),
        draftResponseCompleted(state),
      ];
    case 'failed': {
      const payload = { ...entry.failure, retryable: isRetryable(entry.failure.code) };
      return [{ type: 'response_failed', payload }];
    }
    case 'cancelled':
      return [{ type: 'response_cancelled', payload: { text: getLatestText(state) } }];
    default:
      return [];
  }
}

/** A fork that ends on a copied step has streamed none of its answer. */
function findCopiedAnswer(state: RunState): string | undefined {
  const isCopied = state.start.fork?.continued?.steps.length === state.steps.length;
  return isCopied ? getLatestText(state) : undefined;
}

function listTouchedCalls(state: RunState, entry: Entry): Call[] {
  if (entry.type === 'streamed') return [];
  return entry.type === 'result' ? [callOf(state, entry.callId)] : listLatestCalls(state);
}

/** Such a call completes once `afterToolCall` has run, so that its event has the hook's result. */
function listCallsInReview(state: RunState): Set<Call> {
  const mayBeReviewed = !state.ending && state.steps.at(-1)?.reviewsResults;
  return new Set(mayBeReviewed ? listLatestCalls(state).filter(isResultWithheld) : []);
}

function getUnstreamedText(
  { text, reasoning = '', withheld }: Step,
  streamed: RunState['partial'],
) {
  if (withheld) return {};
  return {
    reasoning: reasoning.slice(streamed.reasoning.length),
    text: text.slice(streamed.text.length),
  };
}

function toDeltas({ reasoning, text }: { reasoning?: string; text?: string }): Draft[] {
  const drafts: Draft[] = [];
  if (reasoning) drafts.push({ type: 'reasoning_delta', payload: { text: reasoning } });
  if (text) drafts.push({ type: 'text_delta', payload: { text } });
  return drafts;
}

function callEvent(type: Extract<EventType, `tool_call_${string}`>, call: Call): Draft {
  const { id: toolCallId, name: toolName } = call.request;
  return { type, payload: { toolCallId, toolName, childRunId: call.child?.id }, call };
}

function draftApprovalRequested(state: RunState, hold: Hold): Draft {
  const { holdId: toolCallId, callId, kind, toolName, arguments: args, reason } = hold;
  const payload = { toolCallId, callId, kind, toolName, arguments: args, reason };
  return { type: 'approval_requested', payload, call: callBehind(state, hold) };
}

/** A hold that is still open has had a vote that was not enough. */
function draftApprovalDecided(state: RunState, hold: Hold): Draft {
  const { holdId: toolCallId, callId, toolName, settlement, decisions } = hold;
  const outcome = settlement?.kind ?? 'counted';
  const decision = decisions?.findLast((each) => each.outcome === outcome);
  const by = settlement?.kind === 'cancelled' ? settlement.by : decision?.by;
  const payload: EventPayloads['approval_decided'] = {
    toolCallId,
    callId,
    toolName,
    outcome,
    approved: outcome === 'approved',
    by: by && { id: by.id, email: by.email },
    reason: decision?.reason,
    arguments: decision?.arguments,
  };
  return { type: 'approval_decided', payload, call: callBehind(state, hold) };
}

function callBehind(state: RunState, { child, callId }: Hold): Call | undefined {
  const id = child?.callId ?? callId;
  return id === undefined ? undefined : callOf(state, id);
}

function draftResponseCompleted(state: RunState): Draft {
  const payload = {
    text: getLatestText(state),
    output: getOutput(state),
    usage: state.usage,
    reasoning_items: state.steps.flatMap(listReasoningItems),
  };
  return { type: 'response_completed', payload };
}

const REASONING_TYPES = new Set<Json | undefined>(['reasoning', 'thinking', 'redacted_thinking']);

/** The reasoning in a provider's own output, as it came. */
function listReasoningItems({ native, withheld }: Step): Json[] {
  if (!native || withheld) return [];
  const { output } = native;
  if (isJsonObject(output)) {
    return Array.isArray(output.reasoning_details) ? output.reasoning_details : [];
  }
  return (Array.isArray(output) ? output : [])
    .filter(isJsonObject)
    .filter(({ type, thought }) => REASONING_TYPES.has(type) || thought === true);
}
