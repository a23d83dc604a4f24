import type { Hooks } from './hooks';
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
