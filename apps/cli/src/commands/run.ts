import { HoldpointError, type Json } from '@holdpoint/client';
import type { Command } from 'commander';
import { describeLeftOutTurns, runHeading } from '../output/run-view';
import { follow, createNoWaitOption } from '../remote/follow';
import { parseJsonObject } from '../remote/options';
import { addClientCommand, openSession, type ClientOptions, type Session } from '../remote/session';

interface RunOptions extends ClientOptions {
  conversation?: string;
  context?: Record<string, Json>;
  backend?: string;
  idempotencyKey?: string;
  wait: boolean;
}

export function register(program: Command): void {
  addClientCommand(program, 'run')
    .description('start a run and follow it')
    .argument('<agent>', "the agent's name")
    .argument('<text>', 'the message to send')
    .option('--conversation <id>', 'add a turn to this conversation')
    .option('--context <json>', 'values for templates and tools', parseJsonObject)
    .option('--backend <name>', "use this backend in place of the agent's own")
    .option('--idempotency-key <key>', 'with a key used before, follow that run and start none')
    .addOption(createNoWaitOption())
    .allowExcessArguments()
    .action(async (agentName: string, message: string, options: RunOptions, command: Command) => {
      if (command.args.length > 2) {
        command.error(
          'error: too many arguments. Put the message in quotes: run AGENT "Two words"',
        );
      }
      const session = openSession(options);
      const { conversation: conversationId, context, backend, idempotencyKey } = options;
      const run = await session.client
        .startRun({ agentName, message, conversationId, context, backend, idempotencyKey })
        .catch(async (error: unknown) => {
          throw await addKnownAgentsHint(error, agentName, session);
        });
      await follow(session, run, [runHeading(run), ...describeLeftOutTurns(run)], options);
    });
}

async function addKnownAgentsHint(error: unknown, agentName: string, session: Session) {
  if (!(error instanceof HoldpointError) || error.code !== 'NOT_FOUND') return error;
  // The list is only a hint, so a failure to get it must not hide the refusal.
  const agents = await session.client.listAgents().catch(() => undefined);
  if (!agents || agents.some(({ name }) => name === agentName)) return error;
  const names = agents.filter(({ viewerCanStart }) => viewerCanStart).map(({ name }) => name);
  const hint = names.length > 0 ? `The agents are: ${names.join(', ')}.` : 'The server has none.';
  return new HoldpointError(error.code, `${error.message} ${hint}`);
}
