import type { JsonObject } from '../json';
import type { DemoScript } from './demo-script';

/**
 * An agent as plain data, with every default filled in. Its digest is the agent's version.
 * Strings still hold their `${NAME}` and `{{…}}` references: a worker fills them when it runs.
 */
export interface AgentDefinition {
  name: string;
  description: string;
  prompt: string;
  /** Absent when the file has no `executor`. */
  backend?: BackendDefinition;
  /** The script kept beside the agent. A run on the `demo` backend plays it. */
  demoScript?: DemoScript;
  tools: ToolDefinition[];
  rules: Rule[];
  maxSteps: number;
}

export type BackendDefinition = ProviderBackend | DemoBackend;

export interface ProviderBackend {
  api: 'openai-chat';
  model: string;
  label?: string;
  apiKey?: string;
  baseUrl?: string;
  retries: number;
  settings: JsonObject;
}

/** A stand-in that plays the script kept beside the agent. */
export interface DemoBackend {
  api: 'demo';
  script: DemoScript;
}

export type Effect = 'read' | 'idempotent' | 'write';

interface ToolBasics {
  name: string;
  description: string;
  /** A JSON Schema for the arguments. */
  parameters: JsonObject;
  effect: Effect;
  onDoubt: 'ask' | 'report';
  timeoutMs: number;
}

export interface HttpToolDefinition extends ToolBasics {
  type: 'http';
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  url: string;
  headers: Record<string, string>;
}

export interface FunctionToolDefinition extends ToolBasics {
  type: 'function';
  /** Relative to the agent's folder. */
  module: string;
  export: string;
}

export type ToolDefinition = HttpToolDefinition | FunctionToolDefinition;

/** Holds every call of the named tools until a person approves it. */
export interface Rule {
  tools: string[];
  action: 'ask';
}
