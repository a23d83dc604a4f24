import type { Problem } from '@holdpoint/definitions';
import type { Command } from 'commander';
import type { AgentSummary, ValidationReport } from '../local/validation';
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
      const { validate } = await import('../local/validation.js');
      const report = validate(paths);
      if (report.errors.length > 0) process.exitCode = 1;
      if (json) stdout.printJson(report);
      else print(report);
    });
}

function print({ agents, warnings, errors }: ValidationReport): void {
  stdout.print(agents.map(describeAgent));
  stderr.print([
    ...warnings.map((problem) => describeProblem(problem, 'warning', 'yellow')),
    ...errors.map((problem) => describeProblem(problem, 'error', 'red')),
  ]);
}

function describeAgent({ name, tools, guarded }: AgentSummary): Line {
  const held = guarded.length > 0 ? `approval for ${guarded.join(', ')}` : 'no approvals';
  return [bold(name), `: ${count(tools.length, 'tool')}, ${held}`];
}

function describeProblem({ file, line, message }: Problem, severity: string, style: Style): Line {
  return [`${file}:${line}: `, styled(style, severity), `: ${message}`];
}
