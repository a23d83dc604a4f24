import type { HookInputs, HookName, JsonObject, RunIdentity } from '@holdpoint/core';
import type { Executor, JsonSchema, OneOrMore, Rule } from './settings';
import type { CodeTool, DeclaredTool, ToolSettings } from './tools';

/** What a sub-agent and an agent of its own have in common. */
interface Settings {
  description?: string;
  suggestions?: OneOrMore<string>;
  prompt?: string;
  /** Another name for `prompt`. */
  instructions?: string;
  executor?: Executor;
  rules?: readonly Rule[];
  budget?: { tokens?: number; usd?: number };
  output?: JsonSchema;
  history?: 'own' | 'shared';
  max_steps?: number;
  max_tools?: number;
}

/** A hook gets arguments as they are recorded, in JSON. */
type Recorded<T> = T extends bigint | { toJSON: () => string }
  ? string
  : T extends object
    ? { [Key in keyof T]: Recorded<T[Key]> }
    : T;

/** Testing `toolName` narrows `args`. An MCP server's tools are named `<server>__<tool>`. */
type Call<Inputs> = {
  [Name in keyof Inputs & string]: unknown extends Inputs[Name]
    ? { toolName: Name | `${Name}__${string}`; args: JsonObject }
    : { toolName: Name; args: Recorded<Inputs[Name]> };
}[keyof Inputs & string];

type Hook<Input, Changes> =
  | ((input: Input & { run: RunIdentity }) => Changes | undefined | Promise<Changes | undefined>)
  | ((input: Input & { run: RunIdentity }) => void | Promise<void>);

type Plain<Name extends HookName, Changes = unknown> = Hook<HookInputs[Name], Changes>;

type RequestChanges = Partial<HookInputs['modifyInput']>;

export interface Hooks<Inputs = Record<string, unknown>> {
  modifyInput?: Plain<'modifyInput', RequestChanges>;
  prepareStep?: Plain<'prepareStep', RequestChanges & { tools?: (string | { name: string })[] }>;
  beforeToolCall?: Hook<Call<Inputs>, { args?: Call<Inputs>['args'] }>;
  afterToolCall?: Hook<
    Call<Inputs> & Pick<HookInputs['afterToolCall'], 'result'>,
    { result?: unknown }
  >;
  afterStep?: Plain<'afterStep'>;
  modifyOutput?: Plain<'modifyOutput', { text?: string; output?: unknown }>;
  onError?: Plain<'onError'>;
}

/** An agent, whatever its tools take. */
export interface DefinedAgent extends Settings {
  name: string;
  tools?: object;
  hooks?: unknown;
  access?: { organizations?: OneOrMore<string>; groups?: OneOrMore<string> };
}

interface SubAgentTool extends Pick<ToolSettings, 'description' | 'approval'> {
  type: 'agent';
  /** Another agent's name, or what `defineAgent` returned. */
  agent: string | DefinedAgent;
}

/** `Inputs` maps each tool's name to its arguments. */
export interface AgentConfig<Inputs> extends DefinedAgent {
  tools?: { [Name in keyof Inputs]: CodeTool<Inputs[Name]> | DeclaredTool | SubAgentTool };
  /** Functions, or the paths of modules. */
  hooks?: OneOrMore<Hooks<NoInfer<Inputs>> | string>;
}

/** Types an agent. It is checked when it is loaded, as the default export of a `*.agent.ts` file. */
export function defineAgent<Inputs>(agent: AgentConfig<Inputs>): AgentConfig<Inputs> {
  return agent;
}
