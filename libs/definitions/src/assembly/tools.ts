import {
  offeredSubAgents,
  refuseClashes,
  toolsInConfig,
  toolsInMcpFiles,
  type DeclaredTool,
} from '../declared-tools';
import { keysOf, placeIn } from '../loading';
import { warn } from '../problems';
import { approvalRule } from '../rules/agent-rules';
import type { AgentKeys } from '../schema/agent';
import { IDLE_KEYS, toToolDefinition } from '../tool-definition';
import type { Assembly, Draft, Heritage, PlacedTool } from './assembly';
import { plainTool } from './plain-tool';
import { declaredSubAgent, subAgentInFolder } from './sub-agent-tool';

/** Those of the agent's file, then those of its folder. */
export function assembleTools(
  keys: AgentKeys,
  { config, found }: Draft,
  heritage: Heritage,
  assembly: Assembly,
): PlacedTool[] {
  const { mcpFiles = [], subAgentFolders = [] } = found?.contents ?? {};
  const declared = [
    ...toolsInConfig(keys, config, assembly),
    ...toolsInMcpFiles(mcpFiles, assembly),
  ];
  const placed = [
    ...declared.flatMap((one) => declaredTool(one, heritage, assembly) ?? []),
    ...offeredSubAgents(subAgentFolders, config, assembly).flatMap(
      (folder) => subAgentInFolder(folder, heritage, assembly) ?? [],
    ),
  ];
  refuseClashes(
    placed.map(({ tool: { name, type }, place }) => ({ name, type, place })),
    assembly,
  );
  return placed;
}

function declaredTool(
  { name, keys, source }: DeclaredTool,
  heritage: Heritage,
  assembly: Assembly,
): PlacedTool | undefined {
  const code = assembly.module?.code.get(heritage.at.join('.'))?.tools.get(name);
  const tool =
    keys.type === 'agent'
      ? declaredSubAgent(keys, source, { ...heritage, toolName: name }, assembly)
      : plainTool(
          toToolDefinition(name, code ? { ...keys, parameters: code.parameters } : keys),
          source,
          assembly,
        );
  if (!tool) return undefined;
  for (const key of keysOf(source).filter((key) => IDLE_KEYS[tool.type].includes(key))) {
    warn(assembly, placeIn(source, key), `"${key}" has no effect on a tool of type ${tool.type}`);
  }
  const approval = keys.approval && approvalRule(keys.approval, tool, source, assembly);
  return { tool, place: placeIn(source), approval };
}
