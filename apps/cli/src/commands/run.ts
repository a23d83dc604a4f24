import type { Json } from '@holdpoint/client';
import type { Command } from 'commander';
import { runHeading } from '../output/run-view';
import { follow, noWaitOption } from '../remote/follow';
import { parseJsonObject } from '../remote/option-values';
import { clientCommand, openSession, type ClientOptions } from '../remote/session';

interface RunOptions extends ClientOptions {
  conversation?: string;
  context?: Record<string, Json>;
  backend?: string;
  idempotencyKey?: string;
  wait: boolean;
}

export function register(program: Command): void {
  clientCommand(program, 'run')
    .description('start a run and follow it')
    .argument('<agent>', "the agent's name")
    .argument('<text>', 'the message to send')
    .option('--conversation <id>', 'add a turn to this conversation')
    .option('--context <json>', 'values for templates and tools', parseJsonObject)
    .option('--backend <name>', "use this backend in place of the agent's own")
    .option('--idempotency-key <key>', 'with a key used before, follow that run and start none')
    .addOption(noWaitOption())
    .action(async (agentName: string, message: string, options: RunOptions) => {
      const session = openSession(options);
      const run = await session.client.startRun({
        agentName,
        message,
        conversationId: options.conversation,
        context: options.context,
        backend: options.backend,
        idempotencyKey: options.idempotencyKey,
      });
      await follow(session, run, [runHeading(run)], options);
    });
}
