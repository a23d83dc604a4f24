import { type Agent, type AgentDefinition, type Tool } from '@holdpoint/core';
import {
  buildAgent,
  createStandaloneDependencies,
  createFunctionCaller,
  HostFolders,
  type ToolFunction,
} from '@holdpoint/tools';
import type { Loaded } from './load';
import { listCalls, type ScriptStep } from './scripted-model';

const STAND_IN_TIMEOUT_MS = 30_000;

export interface Setting {
  /** The model's answers, in order. */
  model: ScriptStep[];
  /** Functions that run in place of these tools. Their schemas, rules and effects stay. */
  tools?: Record<string, ToolFunction>;
  /** What `${NAME}` reads in the agent. Nothing is taken from the process's environment. */
  env?: Record<string, string | undefined>;
}

/** Builds an agent as a worker does, without what needs another process or another run. */
export async function prepareAgent(
  { definition, folder }: Loaded,
  { model, tools: standIns = {}, env = {} }: Setting,
): Promise<Agent> {
  refuseOutOfReach(definition, model);
  const { agent, missing } = await buildAgent(
    { ...definition, tools: definition.tools.filter(({ type }) => type !== 'mcp') },
    { ...createStandaloneDependencies(folder), variable: (name) => env[name] },
  );
  if (missing.length > 0) {
    const causes = missing.map(
      ({ name, cause = 'Give it a value in `env`.' }) => `${name}: ${cause}`,
    );
    throw new Error([`Agent "${definition.name}" cannot run.`, ...causes].join('\n'));
  }
  const tools = applyToolStubs(agent.tools(), standIns, new HostFolders(folder));
  return { ...agent, tools: () => tools };
}

function refuseOutOfReach({ tools }: AgentDefinition, script: ScriptStep[]): void {
  for (const { call } of script.flatMap(listCalls)) {
    if (tools.some(({ type, name }) => type === 'agent' && name === call)) {
      throw new Error(
        `"${call}" is a sub-agent, which holdpoint/testing does not start. Test it by itself.`,
      );
    }
    if (tools.some(({ type, name }) => type === 'mcp' && call.startsWith(`${name}__`))) {
      throw new Error(
        `"${call}" is a tool of an MCP server, which holdpoint/testing does not start.`,
      );
    }
  }
}

/** A misspelt name is refused, because the real tool would run. */
function applyToolStubs(
  tools: Tool[],
  standIns: Record<string, ToolFunction>,
  folders: HostFolders,
) {
  const unused = new Map(Object.entries(standIns));
  const replaced = tools.map((tool) => {
    const standIn = unused.get(tool.name);
    if (!standIn || tool.kind !== 'callable') return tool;
    unused.delete(tool.name);
    return { ...tool, call: createFunctionCaller(standIn, STAND_IN_TIMEOUT_MS, folders) };
  });
  if (unused.size === 0) return replaced;
  throw new Error(`The agent has no function or HTTP tool named ${[...unused.keys()].join(', ')}.`);
}
