import type { Settings } from '@holdpoint/config';
import {
  diskFiles,
  formatProblem,
  loadAgents,
  overrideModel,
  type NamedBackend,
} from '@holdpoint/definitions';
import { Refusal } from '@holdpoint/core';
import { Logger } from '@nestjs/common';
import { flattenInlineAgents, type AgentVersion } from './agent-version';

/** Empty for a process that was given no paths, and so serves what the others have stored. */
export abstract class OperatorFiles {
  abstract readonly agents?: AgentVersion[];
  abstract readonly backends?: NamedBackend[];
}

/** One error refuses them all: a process never serves part of what its operator configured. */
export function readOperatorFiles({ agentPaths: paths, model, variable }: Settings): OperatorFiles {
  if (paths.length === 0) return {};
  const { agents, backends, errors, warnings } = loadAgents(paths, diskFiles);
  if (errors.length > 0) throw new Refusal('INVALID', errors.map(formatProblem).join('\n'));
  for (const warning of warnings) Logger.warn(formatProblem(warning), 'Agents');
  for (const agent of agents) {
    if (model) agent.definition = overrideModel(agent.definition, model, { backends, variable });
    const { definition } = agent;
    // Two folders may hold the same inline agent, with other code behind the same paths.
    for (const inline of flattenInlineAgents(definition).slice(1)) inline.partOf = definition.name;
  }
  return { agents, backends };
}
