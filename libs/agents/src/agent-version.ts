import { toCanonicalJson, type AgentDefinition } from '@holdpoint/core';
import { createHash } from 'node:crypto';

export interface AgentVersion {
  definition: AgentDefinition;
  /** Where function modules resolve. It differs between hosts, so it is no part of the digest. */
  folder: string;
}

export function computeVersion(definition: AgentDefinition): string {
  return createHash('sha256').update(toCanonicalJson(definition)).digest('hex').slice(0, 32);
}

/** The definition itself, and every sub-agent that is written inside it. */
export function flattenInlineAgents(definition: AgentDefinition): AgentDefinition[] {
  const inline = listSubAgents(definition).filter((agent) => typeof agent !== 'string');
  return [definition, ...inline.flatMap(flattenInlineAgents)];
}

/** The agents that it, or a sub-agent written inside it, calls by name. */
export function listCalledAgentNames(definition: AgentDefinition): string[] {
  return flattenInlineAgents(definition)
    .flatMap(listSubAgents)
    .filter((agent) => typeof agent === 'string');
}

function listSubAgents({ tools }: AgentDefinition): (string | AgentDefinition)[] {
  return tools.flatMap((tool) => (tool.type === 'agent' ? [tool.agent] : []));
}
