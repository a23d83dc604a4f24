import { fileURLToPath } from 'node:url';
import type { AgentDefinition } from '@holdpoint/core';
import { diskFiles, formatProblem, loadAgents, loadDefinedAgent } from '@holdpoint/definitions';
import type { DefinedAgent } from '../define-agent';

/** What `defineAgent` returned, or where an agent's file or folder is. */
export type AgentSource = DefinedAgent | string | URL;

export interface Loaded {
  definition: AgentDefinition;
  /** What its modules are relative to. */
  folder: string;
}

export function load(source: AgentSource): Loaded {
  if (typeof source === 'string') return loadPath(source);
  if ('href' in source) return loadPath(fileURLToPath(source.href));
  const folder = process.cwd();
  // The script replaces the model, and a value has no file for a demo script to lie beside.
  const definition = loadDefinedAgent({ ...source, executor: undefined }, folder);
  return { definition, folder };
}

function loadPath(path: string): Loaded {
  const { agents, errors } = loadAgents([path], diskFiles, { mayBePushed: true });
  if (errors.length > 0) throw new Error(errors.map(formatProblem).join('\n'));
  const [agent] = agents;
  if (agent && agents.length === 1) return agent;
  throw new Error(`${path} must hold one agent, and holds ${agents.length}.`);
}
