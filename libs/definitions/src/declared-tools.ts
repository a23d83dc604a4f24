import { basename } from 'node:path';
import { DATA_FILE } from './folder/folder-index';
import {
  listKeys,
  getSourcePart,
  getPlace,
  readYaml,
  type LoadContext,
  type Source,
} from './loading';
import { check } from './schema/check';
import { type Place, type Problems, refuse, warn } from './problems';
import type { AgentKeys } from './schema/agent';
import { mcpFileSchema, type ToolKeys, toolName } from './schema/tool';
import type { PlacedTool } from './assembly/assembly';

/** A tool as a file gives it. */
export interface DeclaredTool {
  name: string;
  keys: ToolKeys;
  source: Source;
}

export function listConfigTools(
  agent: AgentKeys,
  config: Source,
  problems: Problems,
): DeclaredTool[] {
  return Object.entries(agent.tools ?? {}).flatMap(([name, keys]) => {
    const source = getSourcePart(config, 'tools', name);
    if (!Array.isArray(keys)) return [{ name, keys, source }];
    if (name !== 'builtins' && name !== 'agents') {
      const message = `tools.${name}: must be a mapping with a "type", not a list`;
      refuse(problems, getPlace(source), message);
    }
    return [];
  });
}

export function listMcpFileTools(files: string[], loading: LoadContext): DeclaredTool[] {
  return files.flatMap((file) => {
    const source = readYaml(file, loading);
    const keys = source && check(mcpFileSchema, source, loading);
    if (!source || !keys) return [];
    const name = keys.name ?? deriveToolName(file, loading);
    return name === undefined ? [] : [{ name, keys, source }];
  });
}

/** Omnigent's `tools.agents` narrows the folders to those that it lists. */
export function listOfferedSubAgents(
  folders: string[],
  config: Source,
  problems: Problems,
): string[] {
  const list = getSourcePart(config, 'tools', 'agents');
  const listed = list.root.value;
  if (!Array.isArray(listed)) return folders;
  for (const at of listKeys(list)) {
    if (folders.some((folder) => basename(folder) === listed[Number(at)])) continue;
    refuse(problems, getPlace(list, at), 'tools.agents: names no folder in "agents"');
  }
  return folders.filter((folder) => {
    const isListed = listed.includes(basename(folder));
    if (!isListed) warn(problems, folder, 'is ignored, because "tools.agents" does not list it');
    return isListed;
  });
}

/** For a tool that is named after its file or folder. */
export function deriveToolName(path: string, problems: Problems): string | undefined {
  const { data, error } = toolName.safeParse(basename(path).replace(DATA_FILE, ''));
  for (const { message } of error?.issues ?? [])
    refuse(problems, path, `gives its name to a tool, but ${message}`);
  return data;
}

/** Two tools of one name would let the one stand in for the other, and pass its guard. */
export function refuseClashes(placed: PlacedTool[], problems: Problems): void {
  const tools = placed.map(({ tool, place }) => ({ ...tool, place }));
  const servers = new Set(tools.filter(({ type }) => type === 'mcp').map(({ name }) => name));
  const seen = new Map<string, Place>();
  for (const { name, place } of tools) {
    const earlier = seen.get(name);
    const server = [...name.matchAll(/(?=__)/g)]
      .map(({ index }) => name.slice(0, index))
      .find((start) => servers.has(start));
    if (earlier) {
      const message = `duplicate tool name "${name}": ${earlier.file}:${earlier.line} already has it`;
      refuse(problems, place, message);
    } else if (server !== undefined) {
      const message = `names that start with "${server}__" belong to that MCP server. Choose another`;
      refuse(problems, place, message);
    }
    seen.set(name, earlier ?? place);
  }
}
