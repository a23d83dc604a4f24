import { openEvents, readEvents } from '../event-stream';
import type { Api } from '../system';
import { onApi, type Trial } from '../trial';
import { graphql } from './queries';

/** A figure is the mean of this many turns, centred on the one that it names. */
const TURNS_MEASURED = 30;
const WARM_UP_TURNS = 200;

const START = `mutation ($input: StartAgentRunInput!) {
  startAgentRun(input: $input) { agentRun { id conversationId } } }`;

/** Begins a conversation. The function takes turns until it has had that many. */
async function converse({ world }: Trial, api: Api) {
  const { viewer } = await graphql(api, '{ viewer { organization { id } } }');
  const addressee = { organizationId: viewer.organization.id, agentName: 'bench' };
  let conversationId: string | undefined;
  let turns = 0;
  return async (until: number) => {
    for (; turns < until; turns++) {
      const message = JSON.stringify(world.newTask({ steps: 1, tool: 'lookup', resultBytes: 0 }));
      const input = { ...addressee, conversationId, message };
      const { agentRun } = (await graphql(api, START, { input })).startAgentRun;
      conversationId = agentRun.conversationId;
      await readEvents(await openEvents(api, agentRun.id));
    }
  };
}

/** One long conversation, whose every earlier turn is sent to the model. */
export const conversation = onApi(async (trial, api) => {
  const warmUp = await converse(trial, api);
  await warmUp(WARM_UP_TURNS);
  const talkUntil = await converse(trial, api);
  const cpuAround = async (turn: number) => {
    await talkUntil(turn - TURNS_MEASURED / 2);
    const before = trial.cpuMs();
    await talkUntil(turn + TURNS_MEASURED / 2);
    return (trial.cpuMs() - before) / TURNS_MEASURED;
  };
  return { turnCpuSmall: await cpuAround(50), turnCpuLarge: await cpuAround(500) };
});
