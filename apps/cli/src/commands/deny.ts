import type { Command } from 'commander';
import { decide, decisionCommand, type DecideOptions } from '../remote/decide';

export function register(program: Command): void {
  decisionCommand(program, 'deny')
    .description("deny a run's held calls, and follow it")
    .action((runId: string, options: DecideOptions, command: Command) =>
      decide(command, runId, { approved: false }, options),
    );
}
