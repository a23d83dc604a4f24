import { fileURLToPath } from 'node:url';
import type { AgentDefinition } from '@holdpoint/core';
import { diskFiles, formatProblem, loadAgents } from '@holdpoint/definitions';

/** The path of an agent's file or folder. */
export type AgentSource = string | URL;

export function load(source: AgentSource): { definition: AgentDefinition; folder: string } {
  const path = typeof source === 'string' ? source : fileURLToPath(source);
  const { agents, errors } = loadAgents([path], diskFiles, { mayBePushed: true });
  if (errors.length > 0) throw new Error(errors.map(formatProblem).join('\n'));
  const [agent] = agents;
  if (agent && agents.length === 1) return agent;
  throw new Error(`${path} must hold one agent, and holds ${agents.length}.`);
}
