import { bold, dim, toExcerpt, indentLines, formatTable } from '../output/line';
import { Conversation } from './conversation';
import type { ChatOptions, Refuse } from './options';
import type { ChatIo } from './chat-io';
import type { ServerConnection } from './server-connection';

/** The earlier conversation that the options name, or else a new one. */
export async function openConversation(
  connection: ServerConnection,
  io: ChatIo,
  options: ChatOptions,
  refuse: Refuse,
): Promise<Conversation | undefined> {
  if (options.continue || options.resume !== undefined) {
    // A line of its own, since a terminal without colours shows no spinner.
    if (options.path !== undefined && io.input.isAttended) {
      io.transcript.print([[dim('Starting the server to open the conversation…')]]);
    }
    io.transcript.wait('Opening the conversation');
    const earlier = await io.controls.raceWithClose(findEarlier(connection, options));
    if (earlier && earlier.agentName !== (options.agent ?? earlier.agentName)) {
      refuse('that conversation is with another agent. Leave out --agent.');
    }
    if (earlier) return new Conversation(connection, io, earlier.agentName, earlier.id);
    io.transcript.print([[dim('There is no conversation to continue, so this is a new one.')]]);
  }
  const agentName = await chooseAgent(connection, options.agent, io, refuse);
  return agentName === undefined ? undefined : new Conversation(connection, io, agentName);
}

async function findEarlier(connection: ServerConnection, { resume, agent }: ChatOptions) {
  const client = await connection.client;
  if (resume !== undefined) return client.getConversation(resume);
  const { items } = await client.listConversations(
    { agentName: agent, mine: true },
    { first: 100 },
  );
  return items.sort((one, other) => other.updatedAt.localeCompare(one.updatedAt))[0];
}

/** The one that was named, the only one, or the one picked from a list. */
async function chooseAgent(
  connection: ServerConnection,
  named: string | undefined,
  { input, transcript, controls }: ChatIo,
  refuse: Refuse,
): Promise<string | undefined> {
  const agents = await connection.agents();
  const names = agents.map(({ name }) => name);
  if (names.length === 0) throw new Error('There is no agent to talk to.');
  const known = `The agents are: ${names.join(', ')}.`;
  if (named !== undefined) {
    if (names.includes(named)) return named;
    throw new Error(`There is no agent ${JSON.stringify(named)}. ${known}`);
  }
  if (names.length === 1) return names[0];
  if (!input.isAttended) refuse(`choose an agent with --agent. ${known}`);

  const rows = agents.map(({ name, description }, index) => [
    dim(String(index + 1)),
    bold(name),
    toExcerpt(description ?? '', 60),
  ]);
  transcript.print(indentLines(formatTable(rows)));
  for (;;) {
    const reply = await input.readReply('Which agent (number or name)?', controls.closed);
    if (reply === undefined) return undefined;
    const name = names.find((each) => each === reply.trim()) ?? names[Number(reply) - 1];
    if (name) return name;
  }
}
