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
import { createFileProblem, type Place, type Problems } from './problems';
import type { AgentKeys } from './schema/agent';
import { check } from './schema/check';
import { mcpFileSchema } from './schema/mcp-server';
import type { ToolKeys } from './schema/tool';
import { toolName } from './schema/tool-basics';

/** A tool as a file gives it. */
export interface DeclaredTool {
  name: string;
  keys: ToolKeys;
  source: Source;
}

export function listConfigTools(
  agent: AgentKeys,
  config: Source,
  { errors }: Problems,
): DeclaredTool[] {
  return Object.entries(agent.tools ?? {}).flatMap(([name, keys]) => {
    const source = getSourcePart(config, 'tools', name);
    if (!Array.isArray(keys)) return [{ name, keys, source }];
    if (name !== 'builtins' && name !== 'agents') {
      errors.push({
        ...getPlace(source),
        message: `tools.${name}: must be a mapping with a "type", not a list`,
      });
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
  { errors, warnings }: Problems,
): string[] {
  const list = getSourcePart(config, 'tools', 'agents');
  const listed = list.root.value;
  if (!Array.isArray(listed)) return folders;
  for (const at of listKeys(list)) {
    if (folders.some((folder) => basename(folder) === listed[Number(at)])) continue;
    errors.push({ ...getPlace(list, at), message: 'tools.agents: names no folder in "agents"' });
  }
  return folders.filter((folder) => {
    const isListed = listed.includes(basename(folder));
    if (!isListed)
      warnings.push(
        createFileProblem(folder, 'is ignored, because "tools.agents" does not list it'),
      );
    return isListed;
  });
}

/** For a tool that is named after its file or folder. */
export function deriveToolName(path: string, { errors }: Problems): string | undefined {
  const { data, error } = toolName.safeParse(basename(path).replace(DATA_FILE, ''));
  for (const { message } of error?.issues ?? [])
    errors.push(createFileProblem(path, `gives its name to a tool, but ${message}`));
  return data;
}

/** Two tools of one name would let the one stand in for the other, and pass its guard. */
export function refuseClashes(
  tools: { name: string; type: string; place: Place }[],
  { errors }: Problems,
): void {
  const servers = new Set(tools.filter(({ type }) => type === 'mcp').map(({ name }) => name));
  const seen = new Map<string, Place>();
  for (const { name, place } of tools) {
    const earlier = seen.get(name);
    const server = [...name.matchAll(/(?=__)/g)]
      .map(({ index }) => name.slice(0, index))
      .find((start) => servers.has(start));
    if (earlier) {
      errors.push({
        ...place,
        message: `duplicate tool name "${name}": ${earlier.file}:${earlier.line} already has it`,
      });
    } else if (server !== undefined) {
      errors.push({
        ...place,
        message: `names that start with "${server}__" belong to that MCP server. Choose another`,
      });
    }
    seen.set(name, earlier ?? place);
  }
}
