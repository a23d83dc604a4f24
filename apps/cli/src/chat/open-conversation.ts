import { dim } from '../output/line';
import { chooseAgent } from './choose-agent';
import { Conversation } from './conversation';
import type { ChatOptions, Refuse } from './options';
import type { Stage } from './stage';
import type { Venue } from './venue';

/** The earlier conversation that the options name, or else a new one. */
export async function openConversation(
  venue: Venue,
  stage: Stage,
  options: ChatOptions,
  refuse: Refuse,
): Promise<Conversation | undefined> {
  if (options.continue || options.resume !== undefined) {
    // A line of its own, since a terminal without colours shows no spinner.
    if (options.path !== undefined && stage.input.isAttended) {
      stage.transcript.print([[dim('Starting the server to open the conversation…')]]);
    }
    stage.transcript.wait('Opening the conversation');
    const earlier = await stage.controls.unlessClosed(findEarlier(venue, options));
    if (earlier && earlier.agentName !== (options.agent ?? earlier.agentName)) {
      refuse('that conversation is with another agent. Leave out --agent.');
    }
    if (earlier) return new Conversation(venue, stage, earlier.agentName, earlier.id);
    stage.transcript.print([[dim('There is no conversation to continue, so this is a new one.')]]);
  }
  const agentName = await chooseAgent(venue, options.agent, stage, refuse);
  return agentName === undefined ? undefined : new Conversation(venue, stage, agentName);
}

async function findEarlier(venue: Venue, { resume, agent }: ChatOptions) {
  const client = await venue.client;
  if (resume !== undefined) return client.getConversation(resume);
  const { items } = await client.listConversations(
    { agentName: agent, mine: true },
    { first: 100 },
  );
  return items.sort((one, other) => other.updatedAt.localeCompare(one.updatedAt))[0];
}
