import { setTimeout as sleep } from 'node:timers/promises';
import { serveOnLoopback } from '../../test/support/loopback-server';
import { inputFromParent } from '../child';
import { ANSWER_END, answerPiece, answerStream, callStream } from './completion';
import { nowMs, type Milestone, type Pace, type Tally, type Task, type WorldMessage } from './task';
import { randomWords } from './words';

const ARGUMENT_BYTES = 200;
const ANSWER_BYTES = 500;

const tasks = new Map<number, Task & { tally: Tally }>();

function tell(message: WorldMessage): void {
  process.send?.(message);
}

function reach(task: number, milestone: Milestone, atMs: number): void {
  tell({ task, milestone, atMs });
}

async function* pacedAnswer(task: number, { pieces, pieceBytes, pauseMs }: Pace) {
  for (let sent = 0; sent < pieces; sent++) {
    const piece = answerPiece(randomWords(pieceBytes));
    await sleep(pauseMs);
    if (sent === 0) reach(task, 'first token', nowMs());
    yield piece;
  }
  yield ANSWER_END;
}

function complete(body: string, atMs: number): string | AsyncIterable<string> {
  const { messages }: { messages: { role: string; content: string }[] } = JSON.parse(body);
  const sent: Task = JSON.parse(messages.findLast(({ role }) => role === 'user')?.content ?? '');
  const task = tasks.get(sent.id) ?? { ...sent, tally: { steps: 0, calls: 0 } };
  tasks.set(task.id, task);
  task.tally.steps++;

  const results = messages.filter(({ role }) => role === 'tool');
  if (results.some(({ content }) => content.length < task.resultBytes)) {
    throw new Error("The model was not sent a tool's whole result.");
  }
  if (results.length === 0) reach(task.id, 'first step', atMs);
  if (results.length === task.steps - 1) {
    reach(task.id, 'last step', atMs);
    return task.pace ? pacedAnswer(task.id, task.pace) : answerStream(randomWords(ANSWER_BYTES));
  }
  const room = ARGUMENT_BYTES - JSON.stringify({ task: task.id, note: '' }).length;
  const args = JSON.stringify({ task: task.id, note: randomWords(room) });
  return callStream(`call_${task.id}_${results.length}`, task.tool, args);
}

/** Undefined leaves the call in flight. */
function callTool(body: string, atMs: number): string | undefined {
  const task = tasks.get(JSON.parse(body).task);
  if (!task) throw new Error('The call names no task.');
  const calls = ++task.tally.calls;
  if (task.tool !== 'lookup') reach(task.id, calls === 1 ? 'call 1' : 'call 2', atMs);
  if (task.tool === 'stall' && calls === 1) return undefined;
  return JSON.stringify({ text: randomWords(task.resultBytes - '{"text":""}'.length) });
}

async function serve(): Promise<void> {
  await inputFromParent();
  const { url } = await serveOnLoopback(async (request, body, response) => {
    const isModel = request.url === '/v1/chat/completions';
    const answer = (isModel ? complete : callTool)(body, nowMs());
    if (answer === undefined) return;
    response.writeHead(200, { 'content-type': isModel ? 'text/event-stream' : 'application/json' });
    if (typeof answer === 'string') return void response.end(answer);
    for await (const piece of answer) response.write(piece);
    response.end();
  });
  process.on('message', () => tell({ tallies: [...tasks].map(([id, { tally }]) => [id, tally]) }));
  process.send?.(url);
}

void serve();
