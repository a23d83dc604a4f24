import type { JsonObject } from '@holdpoint/core';
import type { Validator } from './input-schema';

type Callback = (...given: unknown[]) => unknown;

/** The functions of an AI SDK tool, and its schema. */
export interface ToolCode {
  parameters: JsonObject;
  /** Absent where `parameters` say all that there is to check. */
  validate?: Validator;
  execute?: Callback;
  needsApproval?: boolean | Callback;
  toModelOutput?: Callback;
}

/** What one agent has that is not data. */
export interface AgentCode {
  tools: Map<string, ToolCode>;
  /** By position among the agent's hooks, of which the others are paths. */
  hooks: Map<number, object>;
}
