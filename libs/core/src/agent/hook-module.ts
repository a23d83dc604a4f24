import type { Failure } from '../failure';
import type { Json, JsonObject } from '../json';
import type { RequestedCall, ToolOffer, Usage } from './model';
import type { RunIdentity } from './tool';

export type HookMessage =
  | {
      role: 'system' | 'user';
      content: string;
      files?: { id: string; name: string; mediaType: string }[];
    }
  | { role: 'assistant'; content: string; toolCalls?: RequestedCall[] }
  | { role: 'tool'; content: string; toolCallId: string; toolName: string };

/** What each hook is given, besides `run`. */
export interface HookInputs {
  modifyInput: { messages: HookMessage[]; instructions: string };
  prepareStep: {
    stepNumber: number;
    messages: HookMessage[];
    instructions: string;
    tools: ToolOffer[];
    stop: () => void;
  };
  beforeToolCall: { toolName: string; args: JsonObject };
  afterToolCall: { toolName: string; args: JsonObject; result: Json };
  afterStep: {
    stepNumber: number;
    text: string;
    toolCalls: { toolCallId: string; toolName: string; args: Json; result?: Json }[];
    finishReason: 'tool-calls' | 'stop';
    usage: Usage;
  };
  modifyOutput: { text: string; output: Json | undefined };
  onError: { error: Error & Failure; stepNumber: number };
}

export type HookName = keyof HookInputs;

export const HOOK_NAMES: HookName[] = [
  'modifyInput',
  'prepareStep',
  'beforeToolCall',
  'afterToolCall',
  'afterStep',
  'modifyOutput',
  'onError',
];

/** A user's module. What it returns is checked, never trusted to have the right shape. */
export type HookModule = {
  [Name in HookName]?: (input: HookInputs[Name] & { run: RunIdentity }) => unknown;
};
