import type { CodeOptions, ToolContext } from '@holdpoint/core';
import type { Approval, Duration, JsonSchema, OneOrMore } from './settings';

export interface ToolSettings {
  description?: string;
  parameters?: JsonSchema;
  effect?: 'read' | 'idempotent' | 'write';
  on_doubt?: 'ask' | 'report';
  repeat?: 'allow';
  timeout?: Duration;
  approval?: 'required' | Approval;
}

/** What the AI SDK gives `execute`, and what Holdpoint gives a function tool. */
export type ToolOptions = CodeOptions & ToolContext & { abortSignal: AbortSignal };

/** A Standard Schema, or what the AI SDK's `jsonSchema()` and `lazySchema()` return. */
type InputSchema<Input> =
  | { readonly '~standard': { readonly types?: { readonly output: Input } | undefined } }
  | { readonly _type: Input }
  | (() => { readonly _type: Input });

/** The shape of an AI SDK tool, written out so that it fits more than one version of that package. */
export interface CodeTool<Input> extends ToolSettings {
  type?: 'function' | 'dynamic' | 'provider' | undefined;
  inputSchema: InputSchema<Input>;
  execute?: (input: NoInfer<Input>, options: ToolOptions) => unknown;
  needsApproval?:
    boolean | ((input: NoInfer<Input>, options: CodeOptions) => boolean | PromiseLike<boolean>);
  toModelOutput?: (call: { toolCallId: string; input: NoInfer<Input>; output: never }) => unknown;
}

type Headers = Record<string, string>;

/** A tool as YAML declares it. */
export type DeclaredTool = ToolSettings &
  (
    | {
        type: 'http';
        url: string;
        method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
        headers?: Headers;
      }
    | { type: 'function'; module: string; export?: string }
    | {
        type: 'mcp';
        command: string;
        args?: readonly string[];
        env?: Record<string, string>;
        tools?: OneOrMore<string>;
      }
    | { type: 'mcp'; url: string; headers?: Headers; tools?: OneOrMore<string> }
    | { type: 'human' }
  );
