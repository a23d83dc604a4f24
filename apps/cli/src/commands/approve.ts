import type { Json } from '@holdpoint/client';
import type { Command } from 'commander';
import { decide, decisionCommand, type DecideOptions } from '../remote/decide';
import { parseJson, parseJsonObject } from '../remote/option-values';

interface ApproveOptions extends DecideOptions {
  arguments?: Record<string, Json>;
  result?: { value: Json };
}

export function register(program: Command): void {
  decisionCommand(program, 'approve')
    .description("approve a run's held calls, and follow it")
    .option(
      '--arguments <json>',
      'approve with these arguments instead; give all of them',
      parseJsonObject,
    )
    .option('--result <json>', "a question's answer, or what a call in doubt returned", parseJson)
    .action((runId: string, options: ApproveOptions, command: Command) =>
      decide(
        command,
        runId,
        { approved: true, arguments: options.arguments, result: options.result?.value },
        options,
      ),
    );
}
