import { Command, entrypoint, interrupt, isInterrupted, task } from '@langchain/langgraph';
import { PostgresSaver } from '@langchain/langgraph-checkpoint-postgres';
import { inputFromParent } from '../child';
import type { Surroundings } from '../system';
import { askModel, callTool, needsApproval, type Message, type ToolCall } from './bare-agent';
import { serveAsPeer } from './peer-server';

export type LangGraphHandlers = Awaited<ReturnType<typeof launch>>;

/** The functional API, which writes less than a graph does, even one with delta messages. */
function agentWorkflow(worldUrl: string, checkpointer: PostgresSaver) {
  const model = task('model', (messages: Message[]) => askModel(worldUrl, messages));
  const tool = task('tool', (call: ToolCall) => callTool(worldUrl, call));
  return entrypoint({ name: 'agent', checkpointer }, async (content: string) => {
    const messages: Message[] = [{ role: 'user', content }];
    for (;;) {
      const answer = await model(messages);
      const call = answer.tool_calls?.[0];
      if (!call) return 'completed';
      if (needsApproval(call)) interrupt(call.id);
      messages.push(answer, await tool(call));
    }
  });
}

async function launch({ databaseUrl, worldUrl }: Surroundings) {
  const checkpointer = PostgresSaver.fromConnString(databaseUrl);
  await checkpointer.setup();
  const agent = agentWorkflow(worldUrl, checkpointer);
  const waiting = new Set<string>();
  let completed = 0;

  /** `invoke` resolves once the checkpoints are saved. A failure ends the process. */
  async function advance(run: string, input: Parameters<typeof agent.invoke>[0]): Promise<void> {
    const result = await agent.invoke(input, {
      configurable: { thread_id: run },
      durability: 'async',
    });
    if (isInterrupted(result)) waiting.add(run);
    else completed++;
  }

  return {
    start: ({ run, content }: { run: string; content: string }) => void advance(run, content),
    isWaiting: (run: string) => waiting.has(run),
    approve: (run: string) => void advance(run, new Command({ resume: true })),
    recover: (run: string) => void advance(run, null),
    countCompleted: () => completed,
  };
}

void inputFromParent<Surroundings>().then(launch).then(serveAsPeer);
