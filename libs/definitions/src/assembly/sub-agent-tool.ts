import type { ToolDefinition } from '@holdpoint/core';
import { toolNameOf } from '../declared-tools';
import { agentFolder } from '../folder/agent-folder';
import { keysOf, partOf, placeIn, readYaml, without, type Source } from '../loading';
import { guardsMisplacedInTool } from '../misplaced-guards';
import { problemWith, refuse, report } from '../problems';
import { check } from '../schema/check';
import { agentReference, agentTool, type ToolKeys } from '../schema/tool';
import type { Assembly, Inherited, Parent, PlacedTool } from './assembly';

/** An inline agent's keys stand under `agent`, or beside `type`. */
export function declaredSubAgent(
  keys: Extract<ToolKeys, { type: 'agent' }>,
  source: Source,
  parent: Parent,
  assembly: Assembly,
): ToolDefinition | undefined {
  const rest = without(source, Object.keys(agentTool.shape));
  const { description, repeat } = keys;
  const offered = {
    type: 'agent',
    name: parent.toolName,
    description,
    ...(repeat && { repeat }),
  } as const;
  report(assembly, guardsMisplacedInTool(without(source, ['agent', ...keysOf(rest)])));
  if (keys.agent === undefined && keysOf(rest).length === 0) {
    const message = `tool "${offered.name}" needs "agent: NAME", or the keys of an agent, such as "prompt"`;
    refuse(assembly, placeIn(source), message);
    return undefined;
  }
  if (keys.agent !== undefined) check(agentReference, rest, assembly);
  if (typeof keys.agent === 'string') {
    assembly.mentions.push({ ...placeIn(source, 'agent'), kind: 'agent', name: keys.agent });
    return { ...offered, agent: keys.agent };
  }
  const at = [...parent.at, 'tools', parent.toolName];
  const agent = keys.agent
    ? assembly.subAgent({ config: partOf(source, 'agent'), parent, at: [...at, 'agent'] })
    : assembly.subAgent({ config: rest, parent, at });
  return agent && { ...offered, description: keys.description || agent.description, agent };
}

export function subAgentInFolder(
  folder: string,
  inherited: Inherited,
  assembly: Assembly,
): PlacedTool | undefined {
  const found = agentFolder(folder, assembly.index, assembly);
  if (!found) {
    assembly.warnings.push(problemWith(folder, 'is ignored, because it has no config.yaml'));
    return undefined;
  }
  const name = toolNameOf(folder, assembly);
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
  return { tool: { type: 'agent', name, description, agent }, place: placeIn(config) };
}
