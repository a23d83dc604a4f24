import type { Problem } from '@holdpoint/definitions';
import type { AgentDefinition } from '@holdpoint/core';
import type { Command } from 'commander';
import { stderr, stdout } from '../output/channel';
import { bold, styled, type Line, type Style } from '../output/line';
import { count } from '../output/quantities';

export function register(program: Command): void {
  program
    .command('validate')
    .description('check agent files, and run nothing')
    .argument('<path...>', 'agent files and folders')
    .option('--json', 'print the agents, warnings and errors as JSON')
    .action(async (paths: string[], { json }: { json?: boolean }) => {
      const report = await validate(paths);
      if (report.errors.length > 0) process.exitCode = 1;
      if (json) return stdout.printJson(report);
      stdout.print(report.agents.map(describeAgent));
      stderr.print([
        ...report.warnings.map((problem) => describeProblem(problem, 'warning', 'yellow')),
        ...report.errors.map((problem) => describeProblem(problem, 'error', 'red')),
      ]);
    });
}

async function validate(paths: string[]) {
  const { diskFiles, loadAgents } = await import('@holdpoint/definitions');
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

function summarise({ name, prompt, tools, rules }: AgentDefinition) {
  const names = tools.map((tool) => tool.name);
  const ruled = new Set(rules.flatMap((rule) => rule.tools));
  return { name, prompt, tools: names, guarded: names.filter((tool) => ruled.has(tool)) };
}

function describeAgent({ name, tools, guarded }: ReturnType<typeof summarise>): Line {
  const held = guarded.length > 0 ? `approval for ${guarded.join(', ')}` : 'no approvals';
  return [bold(name), `: ${count(tools.length, 'tool')}, ${held}`];
}

function describeProblem({ file, line, message }: Problem, severity: string, style: Style): Line {
  return [`${file}:${line}: `, styled(style, severity), `: ${message}`];
}
