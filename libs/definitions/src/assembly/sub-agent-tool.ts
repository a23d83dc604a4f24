import type { ToolDefinition } from '@holdpoint/core';
import { deriveToolName } from '../declared-tools';
import { readAgentFolder } from '../folder/agent-folder';
import { listKeys, getSourcePart, getPlace, readYaml, omitKeys, type Source } from '../loading';
import { findGuardsMisplacedInTool } from '../misplaced-guards';
import { createFileProblem, refuse, report } from '../problems';
import { check } from '../schema/check';
import { agentReference, agentTool, type ToolKeys } from '../schema/tool';
import type { Assembly, Inherited, Parent, PlacedTool } from './assembly';

/** An inline agent's keys stand under `agent`, or beside `type`. */
export function assembleDeclaredSubAgent(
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

export function assembleFolderSubAgent(
  folder: string,
  inherited: Inherited,
  assembly: Assembly,
): PlacedTool | undefined {
  const found = readAgentFolder(folder, assembly.index, assembly);
  if (!found) {
    assembly.warnings.push(createFileProblem(folder, 'is ignored, because it has no config.yaml'));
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
