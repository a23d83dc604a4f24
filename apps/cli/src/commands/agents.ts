import type { Agent, VersionedWrite } from '@holdpoint/client';
import type { Command } from 'commander';
import { stderr, stdout } from '../output/channel';
import { bold, dim, toExcerpt, styled, formatTable, type Span } from '../output/line';
import { addClientCommand, openSession, type ClientOptions } from '../remote/session';

const HEADINGS = ['NAME', 'VERSION', 'FROM', 'CAN START', 'TOOLS', 'DESCRIPTION'];
const EXPECTED_VERSION = [
  '--expected-version <version>',
  'refuse unless the agent has this whole version now; "none" for a new name',
] as const;

type WriteOptions = ClientOptions & VersionedWrite;

export function register(program: Command): void {
  const agents = program.command('agents').description('list, publish and delete agents');
  addClientCommand(agents, 'list')
    .description('list the agents that you can start or manage')
    .action(list);
  addClientCommand(agents, 'push')
    .description("publish an agent as your organization's own")
    .argument('<path>', 'an agent file or folder')
    .option(...EXPECTED_VERSION)
    .action(push);
  addClientCommand(agents, 'delete')
    .description('delete a published agent; its started runs go on')
    .argument('<name>', "the agent's name")
    .option(...EXPECTED_VERSION)
    .action(remove);
}

async function list(options: ClientOptions): Promise<void> {
  const agents = await openSession(options).client.listAgents();
  if (options.json) stdout.printJson(agents);
  else if (agents.length === 0) stderr.print([['No agents.']]);
  else stdout.print(formatTable([HEADINGS.map(dim), ...agents.map(toRow)]));
}

function toRow(agent: Agent): Span[] {
  const { name, version, isPublished, viewerCanStart, toolNames, description } = agent;
  const from = isPublished ? 'organization' : 'operator';
  const about = toExcerpt(description ?? '', 60);
  return [
    bold(name),
    version.slice(0, 8),
    from,
    viewerCanStart ? 'yes' : 'no',
    String(toolNames.length),
    about,
  ];
}

async function push(path: string, options: WriteOptions): Promise<void> {
  const { client } = openSession(options);
  const { readAgentForUpload } = await import('@holdpoint/definitions');
  const { expectedVersion } = options;
  const published = await client.publishAgent({ ...readAgentForUpload(path), expectedVersion });
  if (options.json) {
    stdout.printJson(published);
    return;
  }
  const { agent, replacedVersion, warnings } = published;
  stderr.print(warnings.map((warning) => [styled('yellow', 'warning'), `: ${warning}`]));
  stdout.print([['Published ', bold(agent.name), `, version ${agent.version.slice(0, 8)}.`]]);
  if (replacedVersion && replacedVersion !== agent.version) {
    stdout.print([[`It replaces version ${replacedVersion.slice(0, 8)}.`]]);
  }
  if (!agent.viewerCanStart) stderr.print([['Its "access" does not let you start it.']]);
}

async function remove(name: string, options: WriteOptions): Promise<void> {
  await openSession(options).client.deleteAgent(name, { expectedVersion: options.expectedVersion });
  if (options.json) stdout.printJson({ name });
  else stdout.print([['Deleted ', bold(name), '.']]);
}
