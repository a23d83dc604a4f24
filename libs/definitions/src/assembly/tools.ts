import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { ToolDefinition } from '@holdpoint/core';
import {
  listOfferedSubAgents,
  refuseClashes,
  listConfigTools,
  listMcpFileTools,
  type DeclaredTool,
  deriveToolName,
} from '../declared-tools';
import { findToolLeaks } from '../leaks-to-tenant';
import { listKeys, getPlace, type Source, getSourcePart, readYaml, omitKeys } from '../loading';
import { check } from '../schema/check';
import { findGuardsMisplacedInTool } from '../misplaced-guards';
import { type Place, report, warn, refuse } from '../problems';
import type { FileSource } from '../reading/file-source';
import { buildApprovalRule } from '../rules/rules';
import type { AgentKeys } from '../schema/agent';
import { IDLE_KEYS, toToolDefinition } from '../tool-definition';
import { findUndeclaredArguments } from '../rules/tool-checks';
import { validateUploadedTool } from '../upload/upload-limits';
import type { Assembly, Draft, Inherited, PlacedTool, Parent } from './assembly';
import { readAgentFolder } from '../folder/agent-folder';
import { agentReference, agentTool, type ToolKeys } from '../schema/tool';

const MODULE_ENDINGS = ['', '.ts', '.js', '.mts', '.mjs', '.cts', '.cjs', '/index.ts', '/index.js'];

/** Those of the agent's file, then those of its folder. */
export function assembleTools(
  keys: AgentKeys,
  { config, found }: Draft,
  inherited: Inherited,
  assembly: Assembly,
): PlacedTool[] {
  const { mcpFiles = [], subAgentFolders = [] } = found?.contents ?? {};
  const declared = [
    ...listConfigTools(keys, config, assembly),
    ...listMcpFileTools(mcpFiles, assembly),
  ];
  const placed = [
    ...declared.flatMap((one) => assembleDeclaredTool(one, inherited, assembly) ?? []),
    ...listOfferedSubAgents(subAgentFolders, config, assembly).flatMap(
      (folder) => assembleFolderSubAgent(folder, inherited, assembly) ?? [],
    ),
  ];
  refuseClashes(placed, assembly);
  return placed;
}

function assembleDeclaredTool(
  { name, keys, source }: DeclaredTool,
  inherited: Inherited,
  assembly: Assembly,
): PlacedTool | undefined {
  const code = assembly.module?.code.get(inherited.at.join('.'))?.tools.get(name);
  const tool =
    keys.type === 'agent'
      ? assembleDeclaredSubAgent(keys, source, { ...inherited, toolName: name }, assembly)
      : assemblePlainTool(
          toToolDefinition(name, code ? { ...keys, parameters: code.parameters } : keys),
          source,
          assembly,
        );
  if (!tool) return undefined;
  for (const key of listKeys(source).filter((key) => IDLE_KEYS[tool.type].includes(key))) {
    warn(assembly, getPlace(source, key), `"${key}" has no effect on a tool of type ${tool.type}`);
  }
  const approval = keys.approval && buildApprovalRule(keys.approval, tool, source, assembly);
  return { tool, place: getPlace(source), approval };
}

/** An inline agent's keys stand under `agent`, or beside `type`. */
function assembleDeclaredSubAgent(
  keys: Extract<ToolKeys, { type: 'agent' }>,
  source: Source,
  parent: Parent,
  assembly: Assembly,
): ToolDefinition | undefined {
  const rest = omitKeys(source, Object.keys(agentTool.shape));
  const { description, repeat } = keys;
  const offered = {
    type: 'agent',
    name: parent.toolName,
    description,
    ...(repeat && { repeat }),
  } as const;
  report(assembly, findGuardsMisplacedInTool(omitKeys(source, ['agent', ...listKeys(rest)])));
  if (keys.agent === undefined && listKeys(rest).length === 0) {
    const message = `tool "${offered.name}" needs "agent: NAME", or the keys of an agent, such as "prompt"`;
    refuse(assembly, getPlace(source), message);
    return undefined;
  }
  if (keys.agent !== undefined) check(agentReference, rest, assembly);
  if (typeof keys.agent === 'string') {
    assembly.mentions.push({ ...getPlace(source, 'agent'), kind: 'agent', name: keys.agent });
    return { ...offered, agent: keys.agent };
  }
  const at = [...parent.at, 'tools', parent.toolName];
  const agent = keys.agent
    ? assembly.subAgent({ config: getSourcePart(source, 'agent'), parent, at: [...at, 'agent'] })
    : assembly.subAgent({ config: rest, parent, at });
  return agent && { ...offered, description: keys.description || agent.description, agent };
}

function assembleFolderSubAgent(
  folder: string,
  inherited: Inherited,
  assembly: Assembly,
): PlacedTool | undefined {
  const found = readAgentFolder(folder, assembly.index, assembly);
  if (!found) {
    warn(assembly, folder, 'is ignored, because it has no config.yaml');
    return undefined;
  }
  const name = deriveToolName(folder, assembly);
  const config = readYaml(found.config, assembly);
  if (name === undefined || !config) return undefined;
  const agent = assembly.subAgent({
    config,
    found,
    parent: { ...inherited, toolName: name },
    at: [],
  });
  if (!agent) return undefined;
  const { description } = agent;
  return { tool: { type: 'agent', name, description, agent }, place: getPlace(config) };
}

/** Checks a tool that is not an agent for what its schema cannot see, and finds its module. */
function assemblePlainTool(
  tool: ToolDefinition,
  source: Source,
  assembly: Assembly,
): ToolDefinition {
  report(assembly, findGuardsMisplacedInTool(source));
  for (const { keys, name } of findUndeclaredArguments(tool)) {
    const message = `tool "${tool.name}" uses {{args.${name}}}, which its parameters do not declare`;
    warn(assembly, getPlace(source, ...keys), message);
  }
  if (assembly.upload) {
    report(assembly, validateUploadedTool(tool, source));
    return tool;
  }
  report(assembly, findToolLeaks(tool, source));
  if (tool.type === 'mcp' && tool.server.transport === 'stdio') {
    checkCommand(tool.server.command, getPlace(source, 'command'), assembly);
  }
  if (tool.type !== 'function') return tool;
  if (tool.module !== undefined) {
    const label = `the module of tool "${tool.name}"`;
    return {
      ...tool,
      module: resolveModulePath(tool.module, getPlace(source, 'module'), label, assembly),
    };
  }
  const message = `tool "${tool.name}" is a Python callable, which cannot run here. Runs are suspended as for a missing tool`;
  warn(assembly, getPlace(source, 'callable'), message);
  return tool;
}

/** No shell splits a command, but a program's own path may have a space. */
function checkCommand(command: string, place: Place, assembly: Assembly): void {
  if (!/\s/.test(command.replace(/\$\{.*?\}/g, ''))) return;
  if (assembly.files.kind(resolve(assembly.folder, command)) === 'file') return;
  warn(assembly, place, '"command" is only the program. List its arguments in "args"');
}

/** A file names a module from its own folder, and a definition from the top agent's. */
export function resolveModulePath(
  typed: string,
  place: Place,
  label: string,
  assembly: Assembly,
): string {
  const way = relative(assembly.folder, dirname(place.file));
  const path = way === '' || isAbsolute(typed) ? typed : join(way, typed).replaceAll(sep, '/');
  if (!isModule(resolve(assembly.folder, path), assembly.files)) {
    warn(assembly, place, `${label} was not found. Runs are suspended until it is there`);
  }
  return path;
}

function isModule(path: string, files: FileSource): boolean {
  // TypeScript's convention is to import "./tools.js" for tools.ts.
  const candidates = [...MODULE_ENDINGS.map((ending) => path + ending), path.replace(/js$/, 'ts')];
  return candidates.some((candidate) => files.kind(candidate) === 'file');
}
