import type { Agent } from '@holdpoint/client';
import type { Command } from 'commander';
import { stderr, stdout } from '../output/channel';
import { bold, dim, excerpt, styled, table, type Span } from '../output/line';
import { clientCommand, openSession, type ClientOptions } from '../remote/session';

const HEADINGS = ['NAME', 'VERSION', 'FROM', 'TOOLS', 'DESCRIPTION'];

export function register(program: Command): void {
  const agents = program.command('agents').description('list, publish and delete agents');
  clientCommand(agents, 'list').description('list the agents that you can start').action(list);
  clientCommand(agents, 'push')
    .description("publish an agent as your organization's own")
    .argument('<path>', 'an agent file or folder')
    .action(push);
  clientCommand(agents, 'delete')
    .description('delete a published agent; its started runs go on')
    .argument('<name>', "the agent's name")
    .action(remove);
}

async function list(options: ClientOptions): Promise<void> {
  const agents = await openSession(options).client.listAgents();
  if (options.json) stdout.printJson(agents);
  else if (agents.length === 0) stderr.print([['No agents.']]);
  else stdout.print(table([HEADINGS.map(dim), ...agents.map(rowOf)]));
}

function rowOf({ name, version, isPublished, toolNames, description }: Agent): Span[] {
  const from = isPublished ? 'organization' : 'operator';
  const about = excerpt(description ?? '', 60);
  return [bold(name), version.slice(0, 8), from, String(toolNames.length), about];
}

async function push(path: string, options: ClientOptions): Promise<void> {
  const { client } = openSession(options);
  const { readAgentForUpload } = await import('@holdpoint/definitions');
  const published = await client.publishAgent(readAgentForUpload(path));
  if (options.json) {
    stdout.printJson(published);
    return;
  }
  const { agent, warnings } = published;
  stderr.print(warnings.map((warning) => [styled('yellow', 'warning'), `: ${warning}`]));
  stdout.print([['Published ', bold(agent.name), `, version ${agent.version.slice(0, 8)}.`]]);
}

async function remove(name: string, options: ClientOptions): Promise<void> {
  await openSession(options).client.deleteAgent(name);
  if (options.json) stdout.printJson({ name });
  else stdout.print([['Deleted ', bold(name), '.']]);
}
