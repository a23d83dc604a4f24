import { HoldpointError, type Pause, type PauseResult } from '@holdpoint/client';
import type { Command } from 'commander';
import { stdout } from '../output/channel';
import { bold, dim, indentLines, quoteText, type Line } from '../output/line';
import { formatAge } from '../output/quantities';
import type { Suggest } from '../output/suggestion';
import { addClientCommand, openSession, type ClientOptions } from '../remote/session';

interface PauseOptions extends ClientOptions {
  all?: boolean;
  reason?: string;
}

export function register(program: Command): void {
  const onAgents = (name: string) =>
    addClientCommand(program, name)
      .argument('[agent]', "the agent's name; without it, all agents")
      .option('--all', 'for operators: in every organization');

  onAgents('pause')
    .description('stop agents from starting calls and model steps; their runs wait')
    .option('--reason <text>', 'shown to every member')
    .action(pause);
  onAgents('resume').description('lift a pause').action(resume);
  addClientCommand(program, 'pauses').description('list what is paused').action(list);
}

async function pause(agentName: string | undefined, options: PauseOptions): Promise<void> {
  const { client, suggest } = openSession(options);
  const { all: everywhere, reason } = options;
  const result = await client
    .pauseAgents({ agentName, everywhere, reason })
    .catch((error: unknown) => {
      if (!everywhere || !(error instanceof HoldpointError) || error.code !== 'FORBIDDEN')
        throw error;
      throw new Error(
        "Nothing was paused: --all is for operators. Leave it out to pause your organization's agents.",
        { cause: error },
      );
    });
  const scope = describeScope(agentName, everywhere);
  const words = result.changed
    ? `Paused ${scope}. Calls that are under way finish, and nothing new starts.`
    : `There is already a pause of ${scope}.`;
  report(words, result, options, suggest);
}

async function resume(agentName: string | undefined, options: PauseOptions): Promise<void> {
  const { client, suggest } = openSession(options);
  const result = await client.resumeAgents({ agentName, everywhere: options.all });
  const scope = describeScope(agentName, options.all);
  const words = result.changed
    ? `Lifted the pause of ${scope}.`
    : `There was no pause of ${scope} to lift.`;
  report(words, result, options, suggest);
  // A script must not take it for a success when what it named stays paused.
  if (result.pauses.some((each) => each.agentName === null || each.agentName === agentName))
    process.exitCode = 1;
}

async function list(options: ClientOptions): Promise<void> {
  const { client, suggest } = openSession(options);
  const pauses = await client.listPauses();
  if (options.json) stdout.printJson(pauses);
  else stdout.print(describePauses(pauses, suggest));
}

function report(words: string, result: PauseResult, { json }: ClientOptions, suggest: Suggest) {
  if (json) stdout.printJson(result);
  else stdout.print([[words], ...describePauses(result.pauses, suggest)]);
}

function describePauses(pauses: Pause[], suggest: Suggest): Line[] {
  if (pauses.length === 0) return [['Nothing is paused in this organization.']];
  const lines = pauses.flatMap(
    ({ agentName, isEverywhere, pausedBy, pausedAt, reason }): Line[] => [
      [
        bold(describeScope(agentName, isEverywhere)),
        dim(` by ${pausedBy.email}, ${formatAge(pausedAt)}`),
      ],
      ...(reason ? quoteText(reason) : []),
      ...indentLines([
        [
          isEverywhere ? 'An operator lifts it with ' : 'An admin lifts it with ',
          suggest('resume', ...(agentName ? [agentName] : []), ...(isEverywhere ? ['--all'] : [])),
        ],
      ]),
    ],
  );
  return [['Paused now:'], ...indentLines(lines)];
}

function describeScope(agentName: string | null | undefined, isEverywhere?: boolean): string {
  return `${agentName ?? 'all agents'}${isEverywhere ? ' in every organization' : ''}`;
}
