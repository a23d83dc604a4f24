import { Worker, type Job } from 'bullmq';
import { Pool } from 'pg';
import { inputFromParent } from '../child';
import { post } from '../post';
import type { Surroundings } from '../system';
import { PROMPT, TOOL_PARAMETERS, TOOLS } from '../world/task';
import { StepLog, type Message } from './floor-step-log';

const CONCURRENCY = 200;

export interface FloorJob {
  run: string;
  message: string;
  approved: boolean;
}

const tools = Object.entries(TOOLS).map(([name, description]) => ({
  type: 'function',
  function: { name, description, parameters: TOOL_PARAMETERS },
}));

async function askModel(worldUrl: string, messages: Message[]): Promise<Message> {
  const request = JSON.stringify({ model: 'bench', stream: true, messages, tools });
  const answer: Message = { role: 'assistant', content: '' };
  for (const event of (await post(`${worldUrl}/v1/chat/completions`, request)).split('\n\n')) {
    if (!event.startsWith('data: {')) continue;
    const delta = JSON.parse(event.slice('data: '.length)).choices[0]?.delta ?? {};
    answer.content += delta.content ?? '';
    const call = answer.tool_calls?.[0];
    if (!call) answer.tool_calls = delta.tool_calls;
    else call.function.arguments += delta.tool_calls?.[0].function.arguments ?? '';
  }
  return answer;
}

async function advance({ data, attemptsStarted }: Job<FloorJob>, log: StepLog, worldUrl: string) {
  const messages: Message[] = [
    { role: 'system', content: PROMPT },
    { role: 'user', content: data.message },
    ...(data.approved || attemptsStarted > 1 ? await log.read(data.run) : []),
  ];
  for (;;) {
    const call = messages.at(-1)?.tool_calls?.[0];
    if (call?.function.name === 'refund' && !data.approved) return;
    const message: Message = call
      ? {
          role: 'tool',
          tool_call_id: call.id,
          content: await post(`${worldUrl}/tools/${call.function.name}`, call.function.arguments),
        }
      : await askModel(worldUrl, messages);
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
