import type { Json } from '@holdpoint/client';
import type { Command } from 'commander';
import { decide, decisionCommand, type DecideOptions } from '../remote/decide';
import { parseJson } from '../remote/option-values';

interface ApproveOptions extends DecideOptions {
  result?: { value: Json };
}

export function register(program: Command): void {
  decisionCommand(program, 'approve')
    .description("approve a run's held calls, and follow it")
    .option('--result <json>', "a question's answer, or what a call in doubt returned", parseJson)
    .action((runId: string, options: ApproveOptions, command: Command) =>
      decide(command, runId, { approved: true, result: options.result?.value }, options),
    );
}
