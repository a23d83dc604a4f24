import type { AgentDefinition } from '@holdpoint/core';
import { diskFiles, loadAgents, type Problem } from '@holdpoint/definitions';

export interface AgentSummary {
  name: string;
  prompt: string;
  tools: string[];
  /** The tools that a rule names. */
  guarded: string[];
}

export interface ValidationReport {
  agents: AgentSummary[];
  warnings: Problem[];
  errors: Problem[];
}

export function validate(paths: string[]): ValidationReport {
  const { agents, warnings, errors } = loadAgents(paths, diskFiles);
  // A server may start with no agent, but a check that found nothing to check has not passed.
  const isVacuous = agents.length === 0 && errors.length === 0;
  return {
    agents: agents.map(({ definition }) => summarise(definition)),
    warnings,
    errors: isVacuous
      ? paths.map((file) => ({ file, line: 1, message: 'nothing to check' }))
      : errors,
  };
}

function summarise({ name, prompt, tools, rules }: AgentDefinition): AgentSummary {
  const names = tools.map((tool) => tool.name);
  const ruled = new Set(rules.flatMap((rule) => rule.tools));
  return { name, prompt, tools: names, guarded: names.filter((tool) => ruled.has(tool)) };
}
