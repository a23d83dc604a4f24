import { DBOS } from '@dbos-inc/dbos-sdk';
import { inputFromParent } from '../child';
import type { Surroundings } from '../system';
import { askModel, callTool, needsApproval, type Message } from './bare-agent';
import { serveAsPeer } from './peer-server';

const QUEUE = 'runs';
/** Its default is 1,000. */
const POLL_MS = 10;
const APPROVAL_TIMEOUT_SECONDS = 3600;

export interface DbosInput extends Surroundings {
  /** At launch, a process takes up the unfinished workflows that carry its id. */
  executorID: string;
  isQueued: boolean;
}

export type DbosHandlers = Awaited<ReturnType<typeof launch>>;

/** Cheaper and smaller than its default, SuperJSON. */
const plainJson = {
  name: () => 'json',
  stringify: (value: unknown) => JSON.stringify(value ?? null),
  parse: (text?: string | null) => JSON.parse(text ?? 'null'),
};

const waiting = new Set<string | undefined>();

async function runAgent(worldUrl: string, content: string): Promise<void> {
  const messages: Message[] = [{ role: 'user', content }];
  for (;;) {
    const answer = await DBOS.runStep(() => askModel(worldUrl, messages), { name: 'model' });
    const call = answer.tool_calls?.[0];
    if (!call) return;
    if (needsApproval(call)) {
      waiting.add(DBOS.workflowID);
      if (!(await DBOS.recv('approval', APPROVAL_TIMEOUT_SECONDS))) return;
    }
    messages.push(answer, await DBOS.runStep(() => callTool(worldUrl, call), { name: 'tool' }));
  }
}

async function launch({ databaseUrl, worldUrl, executorID, isQueued }: DbosInput) {
  const agent = DBOS.registerWorkflow((content: string) => runAgent(worldUrl, content), {
    name: 'agent',
  });
  DBOS.setConfig({
    name: 'bench',
    systemDatabaseUrl: databaseUrl,
    executorID,
    serializer: plainJson,
    tracingEnabled: false,
    logLevel: 'warn',
  });
  await DBOS.launch();
  if (isQueued) await DBOS.registerQueue(QUEUE, { minPollingIntervalMs: POLL_MS });

  const placement = isQueued ? { queueName: QUEUE } : {};
  return {
    start: async (content: string) =>
      (await DBOS.startWorkflow(agent, placement)(content)).workflowID,
    isWaiting: (run: string) => waiting.has(run),
    approve: (run: string) => DBOS.send(run, true, 'approval'),
  };
}

void inputFromParent<DbosInput>().then(launch).then(serveAsPeer);
