import { canonicalJson, type AgentDefinition } from '@holdpoint/core';
import { createHash } from 'node:crypto';

export interface AgentVersion {
  definition: AgentDefinition;
  /** Where function modules resolve. It differs between hosts, so it is no part of the digest. */
  folder: string;
}

export function versionOf(definition: AgentDefinition): string {
  return createHash('sha256').update(canonicalJson(definition)).digest('hex').slice(0, 32);
}

/** The definition itself, and every sub-agent that is written inside it. */
export function withInlineAgents(definition: AgentDefinition): AgentDefinition[] {
  const inline = subAgentsIn(definition).filter((agent) => typeof agent !== 'string');
  return [definition, ...inline.flatMap(withInlineAgents)];
}

/** The agents that it, or a sub-agent written inside it, calls by name. */
export function namesCalledBy(definition: AgentDefinition): string[] {
  return withInlineAgents(definition)
    .flatMap(subAgentsIn)
    .filter((agent) => typeof agent === 'string');
}

function subAgentsIn({ tools }: AgentDefinition): (string | AgentDefinition)[] {
  return tools.flatMap((tool) => (tool.type === 'agent' ? [tool.agent] : []));
}
