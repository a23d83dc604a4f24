import { diskFiles, formatProblem, loadAgents } from '@holdpoint/definitions';
import { Refusal } from '@holdpoint/core';
import { Logger } from '@nestjs/common';
import type { AgentVersion } from './agent-version';

/** One error refuses them all: a process never serves part of what its operator configured. */
export function readOperatorAgents(paths: string[]): AgentVersion[] {
  const { agents, errors, warnings } = loadAgents(paths, diskFiles);
  if (errors.length > 0) throw new Refusal('INVALID', errors.map(formatProblem).join('\n'));
  for (const warning of warnings) Logger.warn(formatProblem(warning), 'Agents');
  return agents;
}
