import { randomUUID } from 'node:crypto';
import type {
  JsonObject,
  ModelRequest,
  Person,
  Agent,
  AgentDefinition,
  Tool,
} from '@holdpoint/core';
import {
  buildAgent,
  createStandaloneDependencies,
  createFunctionCaller,
  HostFolders,
  type ToolFunction,
} from '@holdpoint/tools';
import { fileURLToPath } from 'node:url';
import { diskFiles, formatProblem, loadAgents, loadDefinedAgent } from '@holdpoint/definitions';
import { type CrashPoint, planCrash } from './crashes';
import { MemoryRun } from './memory-run';
import { toPerson, TestRun, runWorkers } from './test-run';
import { createScriptedModel, listCalls, type ScriptStep } from './scripted-model';
import type { DefinedAgent } from '../define-agent';

export interface RunOptions extends Setting {
  message: string;
  /** Who starts the run. A member by default. */
  user?: Partial<Person>;
  context?: JsonObject;
  /** The worker dies there, once, and another takes over. */
  crash?: CrashPoint;
}

/** Starts a run in memory, and resolves when it has finished or waits for a person. */
export async function runAgent(source: AgentSource, options: RunOptions): Promise<TestRun> {
  const { message, user, context, crash } = options;
  const loaded = load(source);
  const requests: ModelRequest[] = [];
  const model = createScriptedModel(options.model, () => run.state.steps.length, requests);
  const run: MemoryRun = new MemoryRun(
    { ...(await prepareAgent(loaded, options)), model },
    {
      type: 'started',
      agent: { name: loaded.definition.name, version: 'test' },
      model: 'scripted',
      conversationId: randomUUID(),
      turn: 1,
      user: toPerson(user),
      message,
      context,
    },
  );
  run.id = randomUUID();
  run.now = Date.now();
  const hasCrashed = crash ? planCrash(run, crash) : () => false;
  await runWorkers(run);
  return new TestRun(run, requests, hasCrashed);
}

const STAND_IN_TIMEOUT_MS = 30_000;

interface Setting {
  /** The model's answers, in order. */
  model: ScriptStep[];
  /** Functions that run in place of these tools. Their schemas, rules and effects stay. */
  tools?: Record<string, ToolFunction>;
  /** What `${NAME}` reads in the agent. Nothing is taken from the process's environment. */
  env?: Record<string, string | undefined>;
}

/** What `defineAgent` returned, or where an agent's file or folder is. */
type AgentSource = DefinedAgent | string | URL;

interface Loaded {
  definition: AgentDefinition;
  /** What its modules are relative to. */
  folder: string;
}

function load(source: AgentSource): Loaded {
  if (typeof source === 'string') return loadPath(source);
  if ('href' in source) return loadPath(fileURLToPath(source.href));
  const folder = process.cwd();
  // The script replaces the model, and a value has no file for a demo script to lie beside.
  const definition = loadDefinedAgent({ ...source, executor: undefined }, folder);
  return { definition, folder };
}

function loadPath(path: string): Loaded {
  const { agents, errors } = loadAgents([path], diskFiles, { mayBePushed: true });
  if (errors.length > 0) throw new Error(errors.map(formatProblem).join('\n'));
  const [agent] = agents;
  if (agent && agents.length === 1) return agent;
  throw new Error(`${path} must hold one agent, and holds ${agents.length}.`);
}

/** Builds an agent as a worker does, without what needs another process or another run. */
async function prepareAgent(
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
