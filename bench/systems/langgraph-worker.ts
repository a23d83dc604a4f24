import {
  Command,
  DeltaValue,
  END,
  interrupt,
  isInterrupted,
  START,
  StateGraph,
  StateSchema,
} from '@langchain/langgraph';
import { PostgresSaver } from '@langchain/langgraph-checkpoint-postgres';
import { z } from 'zod';
import { inputFromParent } from '../child';
import type { Surroundings } from '../system';
import { askModel, callTool, needsApproval, type Message } from './bare-agent';
import { serveAsPeer } from './peer-server';

/** More than the longest run takes: it never meets the limit, and stores no snapshot. */
const MANY_STEPS = 1000;

export type LangGraphHandlers = Awaited<ReturnType<typeof launch>>;

/** A checkpoint holds only the new messages, as plain objects. */
const State = new StateSchema({
  messages: new DeltaValue(
    z.custom<Message[]>().default(() => []),
    {
      reducer: (messages, writes) => messages.concat(...writes),
      snapshotFrequency: MANY_STEPS,
    },
  ),
});

const lastCall = (messages: Message[]) => messages.at(-1)?.tool_calls?.[0];

function agentGraph(worldUrl: string) {
  return new StateGraph(State)
    .addNode('model', async ({ messages }) => ({ messages: [await askModel(worldUrl, messages)] }))
    .addNode('tool', async ({ messages }) => {
      const call = lastCall(messages);
      if (!call) throw new Error('The model asked for no call.');
      if (needsApproval(call)) interrupt(call.id);
      return { messages: [await callTool(worldUrl, call)] };
    })
    .addEdge(START, 'model')
    .addConditionalEdges('model', ({ messages }) => (lastCall(messages) ? 'tool' : END))
    .addEdge('tool', 'model');
}

async function launch({ databaseUrl, worldUrl }: Surroundings) {
  const checkpointer = PostgresSaver.fromConnString(databaseUrl);
  await checkpointer.setup();
  const graph = agentGraph(worldUrl).compile({ checkpointer });
  const waiting = new Set<string>();
  let completed = 0;

  /** `invoke` resolves once the checkpoints are saved. A failure ends the process. */
  async function advance(run: string, input: Parameters<typeof graph.invoke>[0]): Promise<void> {
    const state = await graph.invoke(input, {
      configurable: { thread_id: run },
      recursionLimit: MANY_STEPS,
      durability: 'async',
    });
    if (isInterrupted(state)) waiting.add(run);
    else completed++;
  }

  return {
    start: ({ run, content }: { run: string; content: string }) =>
      void advance(run, { messages: [{ role: 'user', content }] }),
    isWaiting: (run: string) => waiting.has(run),
    approve: (run: string) => void advance(run, new Command({ resume: true })),
    recover: (run: string) => void advance(run, null),
    countCompleted: () => completed,
  };
}

void inputFromParent<Surroundings>().then(launch).then(serveAsPeer);
