import {
  type Answer,
  type Delta,
  isJsonObject,
  isNestedDeeperThan,
  type Json,
  type JsonObject,
  LIMITS,
  type Usage,
} from '@holdpoint/core';
import type { CompletionUsage } from 'openai/resources/completions';
import { ModelFault } from '../model-fault';
import { embeddedFault } from '../provider-error';
import { CallCollector, type CallDelta } from './call-collector';
import { toNative } from './native';

/** A chunk or a whole completion, as loosely as compatible servers send them. */
interface Chunk {
  choices?: Choice[] | null;
  usage?: Partial<CompletionUsage> | null;
  error?: Json;
}

interface Choice {
  index?: number;
  delta?: Content | null;
  message?: Content | null;
  finish_reason?: string | null;
  error?: Json;
}

interface Content {
  content?: Json;
  refusal?: Json;
  reasoning?: Json;
  reasoning_content?: Json;
  reasoning_details?: JsonObject[] | null;
  extra_content?: Json;
  tool_calls?: CallDelta[] | null;
}

const MAX_CHARACTERS = 4_000_000;
/** Any other reason, known or not, may mean that something is missing. */
const WHOLE = /^(stop|stop_sequence|end_turn|eos|eos_token|tool_calls|tool_use)$/;

/** Folds a stream's events into an answer, and refuses one that is not whole. */
export class AnswerBuilder {
  private readonly said = { text: '', reasoning: '' };
  private readonly calls = new CallCollector();
  private readonly details: JsonObject[] = [];
  private readonly extras: JsonObject = {};
  private usage: Usage = { inputTokens: 0, outputTokens: 0 };
  private usesReasoningContent = false;
  private refusal = '';
  private characters = 0;
  private finishReason?: string;

  constructor(private readonly onDelta: (delta: Delta) => void) {}

  /** Returns true for the event that ends the stream. */
  add(data: string): boolean {
    if (data.startsWith('[DONE]')) return true;
    const { choices, usage, error } = JSON.parse(data) as Chunk;
    const choice = choices?.find(({ index }) => !index);
    const problem = error ?? choice?.error;
    if (problem) throw embeddedFault(problem);

    if (usage) {
      this.usage = {
        inputTokens: tokenCount(usage.prompt_tokens),
        outputTokens: tokenCount(usage.completion_tokens),
      };
    }
    if (choice?.delta) this.addContent(choice.delta);
    else if (choice?.message) this.addContent(indexed(choice.message));
    // A later "stop" does not undo an earlier "length".
    if (choice?.finish_reason && WHOLE.test(this.finishReason ?? 'stop')) {
      this.finishReason = choice.finish_reason.toLowerCase();
    }
    if (this.characters > MAX_CHARACTERS) {
      throw new ModelFault('invalid_response', `The answer passed ${MAX_CHARACTERS} characters`);
    }
    return false;
  }

  finish(): Answer {
    if (this.refusal) throw new ModelFault('content_filtered', `It refused: ${this.refusal}`);
    assertWhole(this.finishReason);
    const { calls, extras } = this.calls.finish();
    if (this.finishReason === 'tool_calls' && calls.length === 0) {
      throw new ModelFault('invalid_response', 'The answer announces tool calls and has none');
    }
    const message = { ...this.extras };
    if (this.details.length > 0) message.reasoning_details = this.details;
    // DeepSeek and Kimi refuse a tool call that comes back without its reasoning.
    if (this.usesReasoningContent && calls.length > 0) {
      message.reasoning_content = this.said.reasoning;
    }
    const native = toNative({ message, calls: extras });
    if (isNestedDeeperThan(native, LIMITS.nesting)) {
      throw new ModelFault('invalid_response', 'The answer is nested too deeply');
    }
    return { ...this.said, calls, usage: this.usage, ...(native && { native }) };
  }

  private addContent(content: Content): void {
    if (content.reasoning_content) this.usesReasoningContent = true;
    this.say('reasoning', content.reasoning_content || content.reasoning);
    this.say('text', content.content);
    if (typeof content.refusal === 'string') this.refusal += content.refusal;
    if (content.extra_content) this.extras.extra_content = content.extra_content;
    for (const detail of content.reasoning_details ?? []) this.addDetail(detail);
    for (const call of content.tool_calls ?? []) this.characters += this.calls.add(call);
  }

  private say(kind: Delta['kind'], value: Json | undefined): void {
    if (!value) return;
    if (typeof value === 'string') {
      this.said[kind] += value;
      this.characters += value.length;
      this.onDelta({ kind, text: value });
    } else if (Array.isArray(value)) {
      // Mistral sends its content as typed parts.
      for (const part of value.filter(isJsonObject)) {
        this.say('reasoning', part.thinking);
        this.say(kind, part.text);
      }
    } else {
      throw new ModelFault('invalid_response', `The answer's ${kind} is not a string`);
    }
  }

  /** OpenRouter streams a block of reasoning in pieces, and its signature covers the whole. */
  private addDetail(piece: JsonObject): void {
    const last = this.details.at(-1);
    const field = piece.type === 'reasoning.summary' ? 'summary' : 'text';
    const [before, added] = [last?.[field] ?? '', piece[field] ?? ''];
    const continues =
      last?.type === piece.type && last?.index === piece.index && !last?.signature && !piece.data;
    if (last && continues && typeof before === 'string' && typeof added === 'string') {
      for (const [key, value] of Object.entries(piece)) last[key] ||= value;
      last[field] = before + added;
    } else {
      this.details.push(piece);
    }
  }
}

/** The calls of a whole message are each complete, whatever their ids and names. */
function indexed(message: Content): Content {
  return { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) };
}

function tokenCount(value: unknown): number {
  return typeof value === 'number' && value > 0 && value < 2 ** 31 ? Math.round(value) : 0;
}

function assertWhole(reason: string | undefined): void {
  switch (reason) {
    case undefined:
      throw new ModelFault('stream_interrupted', 'The response ended before the answer did');
    case 'length':
      throw new ModelFault('invalid_response', 'The answer was cut off at the token limit', {
        advice: "Raise max_completion_tokens in the executor's settings, or ask for less at once.",
      });
    case 'content_filter':
      throw new ModelFault('content_filtered', "The provider's content filter stopped the answer");
    default:
      if (!WHOLE.test(reason)) {
        throw new ModelFault('invalid_response', `The answer ended with "${reason}"`);
      }
  }
}
