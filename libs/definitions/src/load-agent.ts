import {
  demoScriptSchema,
  LIMITS,
  type AgentDefinition,
  type DemoScript,
  type Rule,
  type ToolDefinition,
} from '@holdpoint/core';
import { dirname, resolve } from 'node:path';
import { approvalRules, readAgentModule, referenceTo, type AgentModule } from './code/agent-module';
import { AGENT_MODULE } from './code/evaluate';
import { fromTopFolder, warnIfMissing } from './code-paths';
import {
  offeredSubAgents,
  refuseClashes,
  toolNameOf,
  toolsInConfig,
  toolsInMcpFiles,
  type DeclaredTool,
} from './declared-tools';
import { agentFolder, type AgentFiles } from './folder/agent-folder';
import { FolderIndex } from './folder/folder-index';
import { loadSkills } from './folder/skills';
import { leaksToTenant } from './leaks-to-tenant';
import { loadPrompt } from './load-prompt';
import { keysOf, partOf, placeIn, readYaml, without, type Loading, type Source } from './loading';
import { guardsMisplacedInTool, guardsOutsideTools } from './misplaced-guards';
import { lackingFeatures } from './omnigent/lacking-features';
import { policyRules } from './omnigent/policy-rules';
import { problemWith, type Place, type Problem } from './problems';
import { approvalRule, listedRules } from './rules/agent-rules';
import { agentSchema, subAgentSchema, type AgentKeys } from './schema/agent';
import { check } from './schema/check';
import { DEMO } from './schema/executor';
import { agentReference, agentTool } from './schema/tool';
import { IDLE_KEYS, toToolDefinition } from './tool-definition';
import { undeclaredArguments } from './undeclared-arguments';
import { codeInTool, HOOKS_REFUSAL } from './upload/refused-code';
import { routingHeadersIn } from './upload/refused-headers';
import { costlyScenes } from './upload/script-cost';

export interface LoadedAgent {
  definition: AgentDefinition;
  /** The absolute path that its modules, and those of its sub-agents, are relative to. */
  folder: string;
  namedAt: Place;
  /** For an agent in TypeScript: its file, and the others that it imports. */
  codeFiles?: string[];
  /** The backends and agents that it names, which only the server's other files can tell. */
  mentions: (Place & { kind: 'backend' | 'agent'; name: string })[];
}

type Model = Pick<AgentDefinition, 'backend' | 'backendName'>;

/** What an agent gets from the one that it is part of. */
interface Parent {
  toolName: string;
  model: Model;
  depth: number;
  /** The keys that lead from the top of the file to the parent. */
  at: string[];
}

interface PlacedTool {
  tool: ToolDefinition;
  place: Place;
  approval?: Rule;
}

/** Undefined if any of the agent's files has an error. */
export function loadAgent(found: AgentFiles, loading: Loading): LoadedAgent | undefined {
  if (AGENT_MODULE.test(found.config)) {
    const module = readAgentModule(found.config, loading);
    return module && buildAgent(module.config, found, loading, module);
  }
  const config = readYaml(found.config, loading);
  return config && buildAgent(config, found, loading);
}

export function buildAgent(
  config: Source,
  found: AgentFiles,
  loading: Loading,
  module?: AgentModule,
): LoadedAgent | undefined {
  const knownErrors = loading.errors.length;
  const tree = new AgentTree(resolve(dirname(found.config)), loading, module);
  const definition = tree.agent(config, found);
  if (!definition || loading.errors.length > knownErrors) return undefined;
  return {
    definition,
    folder: tree.folder,
    namedAt: placeIn(config, 'name'),
    mentions: tree.mentions,
    ...(module && { codeFiles: module.files }),
  };
}

/** Builds an agent and the sub-agents that are part of it. */
class AgentTree {
  readonly mentions: LoadedAgent['mentions'] = [];
  private readonly index: FolderIndex;

  constructor(
    readonly folder: string,
    private readonly loading: Loading,
    private readonly written?: AgentModule,
  ) {
    this.index = new FolderIndex(loading);
  }

  /** An inline agent has no `found` files. */
  agent(
    config: Source,
    found?: AgentFiles,
    parent?: Parent,
    at: string[] = [],
  ): AgentDefinition | undefined {
    const { loading } = this;
    const keys = this.checked(config, parent);
    if (!keys) return undefined;
    const { name = parent?.toolName ?? '', rules = [], output, access, budget } = keys;
    const demoScript = found?.script === undefined ? undefined : this.script(found.script);
    const model = this.model(keys, config, found, demoScript) ?? inherited(parent, demoScript);
    const prompt = loadPrompt(keys, config, found?.contents?.prompt, loading);
    const placed = this.tools(keys, config, found, { model, depth: (parent?.depth ?? 0) + 1, at });
    const tools = placed.map(({ tool }) => tool);
    return {
      name,
      description: keys.description ?? '',
      prompt,
      ...(keys.suggestions && { suggestions: keys.suggestions }),
      ...(loading.upload && { organizationId: loading.upload.organizationId }),
      ...model,
      ...(demoScript && { demoScript }),
      tools,
      rules: [
        ...placed.flatMap(({ approval }) => approval ?? []),
        ...approvalRules(this.written?.code.get(at.join('.'))),
        ...listedRules({ name, rules, tools }, config, loading),
        ...policyRules(keys, config, tools, loading),
      ],
      skills: loadSkills(found?.contents?.skillFolders ?? [], this.index, loading),
      hooks: keys.hooks.map((path, at) => this.hook(path, config, at)),
      ...(this.written && { code: referenceTo(this.written, at.join('.')) }),
      ...(output && { output }),
      ...(access && { access }),
      ...(budget && { budget }),
      history: keys.history,
      maxSteps: keys.max_steps,
      maxTools: keys.max_tools,
    };
  }

  private checked(config: Source, parent?: Parent): AgentKeys | undefined {
    if (parent && parent.depth > LIMITS.subAgentDepth) {
      this.refuse(
        placeIn(config),
        `sub-agents are nested deeper than the limit of ${LIMITS.subAgentDepth}`,
      );
      return undefined;
    }
    const excesses = this.loading.upload?.screen(config) ?? [];
    this.report(excesses);
    if (excesses.length > 0) return undefined;
    const keys = check<AgentKeys>(parent ? subAgentSchema : agentSchema, config, this.loading);
    if (!keys) return undefined;
    this.report(guardsOutsideTools(config));
    this.loading.warnings.push(...lackingFeatures(config, keys.executor?.harness));
    if (parent && keys.access) {
      this.refuse(
        placeIn(config, 'access'),
        '"access" would have no effect on a sub-agent. Put it on the top agent',
      );
    }
    return keys;
  }

  private script(file: string): DemoScript | undefined {
    const source = readYaml(file, this.loading);
    const script = source && check(demoScriptSchema, source, this.loading);
    if (source && script && this.loading.upload) this.report(costlyScenes(script, source));
    return script;
  }

  private model(
    { executor = {} }: AgentKeys,
    config: Source,
    found?: AgentFiles,
    script?: DemoScript,
  ): Model | undefined {
    const { backend, backendName } = executor;
    if (backend && !this.loading.upload) {
      this.report(leaksToTenant(backend, partOf(config, 'executor')));
    }
    if (backendName === undefined) return backend && { backend };
    const place = placeIn(config, 'executor', 'backend');
    if (backendName !== DEMO) {
      this.mentions.push({ ...place, kind: 'backend', name: backendName });
      return { backendName };
    }
    if (found?.script === undefined) {
      const advice = found
        ? `Add ${found.scriptName} beside this file`
        : 'Give this sub-agent a folder with demo.yaml';
      this.refuse(place, `the demo backend needs a script. ${advice}`);
    }
    return script && { backend: { api: DEMO, script } };
  }

  private tools(
    keys: AgentKeys,
    config: Source,
    found: AgentFiles | undefined,
    heritage: Omit<Parent, 'toolName'>,
  ): PlacedTool[] {
    const { loading } = this;
    const { mcpFiles = [], subAgentFolders = [] } = found?.contents ?? {};
    const declared = [
      ...toolsInConfig(keys, config, loading),
      ...toolsInMcpFiles(mcpFiles, loading),
    ];
    const placed = [
      ...declared.flatMap((one) => this.declaredTool(one, { ...heritage, toolName: one.name })),
      ...offeredSubAgents(subAgentFolders, config, loading).flatMap((folder) =>
        this.folderTool(folder, heritage),
      ),
    ];
    refuseClashes(
      placed.map(({ tool: { name, type }, place }) => ({ name, type, place })),
      loading,
    );
    return placed;
  }

  private declaredTool(declared: DeclaredTool, parent: Parent): PlacedTool[] {
    const { name, keys, source } = declared;
    const code = this.written?.code.get(parent.at.join('.'))?.tools.get(name);
    const tool =
      keys.type === 'agent'
        ? this.agentTool(keys, source, parent)
        : this.plainTool(
            toToolDefinition(name, code ? { ...keys, parameters: code.parameters } : keys),
            source,
          );
    if (!tool) return [];
    for (const key of keysOf(source).filter((key) => IDLE_KEYS[tool.type]?.includes(key))) {
      this.warn(placeIn(source, key), `"${key}" has no effect on a tool of type ${tool.type}`);
    }
    return [
      {
        tool,
        place: placeIn(source),
        approval: keys.approval && approvalRule(keys.approval, tool, source, this.loading),
      },
    ];
  }

  private plainTool(tool: ToolDefinition, source: Source): ToolDefinition {
    this.report(guardsMisplacedInTool(source));
    for (const { keys, name } of undeclaredArguments(tool)) {
      this.warn(
        placeIn(source, ...keys),
        `tool "${tool.name}" uses {{args.${name}}}, which its parameters do not declare`,
      );
    }
    if (this.loading.upload) {
      this.report(codeInTool(tool, source));
      this.report(routingHeadersIn(tool, source));
      return tool;
    }
    if (tool.type === 'mcp' && tool.server.transport === 'stdio') {
      this.checkCommand(tool.server.command, placeIn(source, 'command'));
    }
    if (tool.type !== 'function') return tool;
    if (tool.module !== undefined) {
      return {
        ...tool,
        module: this.module(
          tool.module,
          placeIn(source, 'module'),
          `the module of tool "${tool.name}"`,
        ),
      };
    }
    this.warn(
      placeIn(source, 'callable'),
      `tool "${tool.name}" is a Python callable, which cannot run here. Runs are suspended as for a missing tool`,
    );
    return tool;
  }

  /** No shell splits a command, but a program's own path may have a space. */
  private checkCommand(command: string, place: Place): void {
    if (!/\s/.test(command.replace(/\$\{.*?\}/g, ''))) return;
    if (this.loading.files.kind(resolve(this.folder, command)) === 'file') return;
    this.warn(place, '"command" is only the program. List its arguments in "args"');
  }

  /** An inline agent's keys stand under `agent`, or beside `type`. */
  private agentTool(
    keys: Extract<DeclaredTool['keys'], { type: 'agent' }>,
    source: Source,
    parent: Parent,
  ): ToolDefinition | undefined {
    const rest = without(source, Object.keys(agentTool.shape));
    const offered = {
      type: 'agent',
      name: parent.toolName,
      description: keys.description,
    } as const;
    this.report(guardsMisplacedInTool(without(source, ['agent', ...keysOf(rest)])));
    if (keys.agent === undefined && keysOf(rest).length === 0) {
      this.refuse(
        placeIn(source),
        `tool "${offered.name}" needs "agent: NAME", or the keys of an agent, such as "prompt"`,
      );
      return undefined;
    }
    if (keys.agent !== undefined) check(agentReference, rest, this.loading);
    if (typeof keys.agent === 'string') {
      this.mentions.push({ ...placeIn(source, 'agent'), kind: 'agent', name: keys.agent });
      return { ...offered, agent: keys.agent };
    }
    const at = [...parent.at, 'tools', parent.toolName];
    const agent = keys.agent
      ? this.agent(partOf(source, 'agent'), undefined, parent, [...at, 'agent'])
      : this.agent(rest, undefined, parent, at);
    return agent && { ...offered, description: keys.description || agent.description, agent };
  }

  private folderTool(folder: string, heritage: Omit<Parent, 'toolName'>): PlacedTool[] {
    const found = agentFolder(folder, this.index, this.loading);
    if (!found) {
      this.loading.warnings.push(problemWith(folder, 'is ignored, because it has no config.yaml'));
      return [];
    }
    const name = toolNameOf(folder, this.loading);
    const config = readYaml(found.config, this.loading);
    if (name === undefined || !config) return [];
    const agent = this.agent(config, found, { ...heritage, toolName: name });
    if (!agent) return [];
    return [
      {
        tool: { type: 'agent', name, description: agent.description, agent },
        place: placeIn(config),
      },
    ];
  }

  private hook(path: string, config: Source, at: number): string {
    const place = placeIn(config, 'hooks', at);
    if (!this.loading.upload) return this.module(path, place, 'a hooks module');
    this.refuse(place, HOOKS_REFUSAL);
    return path;
  }

  private module(path: string, place: Place, label: string): string {
    const module = fromTopFolder(path, dirname(place.file), this.folder);
    warnIfMissing(module, this.folder, { ...place, label }, this.loading);
    return module;
  }

  private report(errors: Problem[]): void {
    for (const error of errors) this.loading.errors.push(error);
  }

  private refuse(place: Place, message: string): void {
    this.loading.errors.push({ ...place, message });
  }

  private warn(place: Place, message: string): void {
    this.loading.warnings.push({ ...place, message });
  }
}

/** A sub-agent of a demo plays its own script, if it has one. */
function inherited(parent: Parent | undefined, script: DemoScript | undefined): Model {
  if (script && parent?.model.backend?.api === DEMO) return { backend: { api: DEMO, script } };
  return parent?.model ?? {};
}
