import { Worker, type Job } from 'bullmq';
import { Pool } from 'pg';
import { inputFromParent } from '../child';
import type { Surroundings } from '../system';
import { askModel, callTool, needsApproval, type Message } from './bare-agent';
import { StepLog } from './floor-step-log';

const CONCURRENCY = 200;

export interface FloorJob {
  run: string;
  message: string;
  approved: boolean;
}

async function advance({ data, attemptsStarted }: Job<FloorJob>, log: StepLog, worldUrl: string) {
  const messages: Message[] = [
    { role: 'user', content: data.message },
    ...(data.approved || attemptsStarted > 1 ? await log.read(data.run) : []),
  ];
  for (;;) {
    const call = messages.at(-1)?.tool_calls?.[0];
    if (call && needsApproval(call) && !data.approved) return;
    const message = await (call ? callTool(worldUrl, call) : askModel(worldUrl, messages));
    const isLast = !call && !message.tool_calls;
    await log.append({ run: data.run, number: messages.push(message), isLast, message });
    if (isLast) return;
  }
}

async function serve(): Promise<void> {
  const { databaseUrl, redisUrl, worldUrl } = await inputFromParent<Surroundings>();
  const log = new StepLog(new Pool({ connectionString: databaseUrl }));
  const worker = new Worker<FloorJob>('floor', (job) => advance(job, log, worldUrl), {
    connection: { url: redisUrl },
    concurrency: CONCURRENCY,
  });
  worker.on('failed', (_job, error) => console.error(error));
  await worker.waitUntilReady();
  process.send?.('ready');
}

void serve();
