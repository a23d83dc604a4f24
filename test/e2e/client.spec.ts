import { HoldpointClient } from '@holdpoint/client';
import { serveOnLoopback, type LoopbackServer } from '../support/loopback-server';
import { startModelServer, type ModelServer } from '../support/model-server';
import { joinSharedStack, type SharedStack } from '../support/shared-stack';
import type { Member } from '../support/stack';
import { waitFor } from '../support/wait-for';

type Fault = 'lose the answer' | 'unavailable';

let model: ModelServer;
let stack: SharedStack;
let member: Member;
let proxy: LoopbackServer;
let client: HoldpointClient;
let release = () => {};
/** What the proxy does to the next requests that hold this text. */
let faults: { text: string; queue: Fault[] };
let matched: number;

const runsWith = async (message: string) =>
  (await client.listRuns({}, { first: 100 })).items.filter((run) => run.message === message);

beforeAll(async () => {
  model = await startModelServer(({ userMessage }) => ({
    text: `You said ${userMessage}`,
    stall: userMessage === 'slow' ? new Promise<void>((resolve) => (release = resolve)) : undefined,
  }));
  const auth = { type: 'api_key', api_key: 'test-model-key', base_url: model.baseUrl };
  const agent = { name: 'echo', prompt: 'Echo.', executor: { model: 'test', auth } };
  stack = await joinSharedStack({ agents: { 'echo.json': JSON.stringify(agent) } });
  member = await stack.addMember();

  proxy = await serveOnLoopback(async (request, body, response) => {
    const matches = body.includes(faults.text);
    if (matches) matched++;
    const fault = matches && faults.queue.shift();
    if (fault === 'unavailable') return void response.writeHead(503).end();
    const answer = await fetch(`${stack.url}${request.url}`, {
      method: request.method,
      headers: {
        authorization: String(request.headers.authorization),
        'content-type': 'application/json',
      },
      body: body || undefined,
    });
    if (request.method === 'GET') {
      for await (const chunk of answer.body ?? []) response.write(chunk);
      return void response.end();
    }
    const text = await answer.text();
    if (fault) response.destroy();
    else response.writeHead(answer.status).end(text);
  });
  client = new HoldpointClient({ url: proxy.url, token: member.token });
});

beforeEach(() => {
  faults = { text: '', queue: [] };
  matched = 0;
});

afterAll(() => Promise.all([stack?.stop(), model?.close(), proxy?.close()]));

it('a start that is refused as unavailable, then loses its answer, makes one run', async () => {
  faults = { text: 'startAgentRun', queue: ['unavailable', 'lose the answer'] };
  const { id } = await client.startRun({ agentName: 'echo', message: 'once' });

  expect(matched).toBe(3);
  expect(await runsWith('once')).toMatchObject([{ id }]);
  expect(await client.waitForRun(id)).toMatchObject({ status: 'COMPLETED', text: 'You said once' });
});

it('a mutation without a key is not sent again when its answer is lost', async () => {
  const { id } = await client.startRun({ agentName: 'echo', message: 'slow' });
  faults = { text: 'cancelAgentRun', queue: ['lose the answer'] };
  matched = 0;

  await expect(client.cancelRun(id)).rejects.toMatchObject({ code: 'UNREACHABLE' });
  expect(matched).toBe(1);
});

it('a start gives up on a server that stays unavailable', async () => {
  faults = { text: 'startAgentRun', queue: Array(1000).fill('unavailable') };
  const impatient = new HoldpointClient({ url: proxy.url, token: member.token, retryForMs: 100 });

  await expect(impatient.startRun({ agentName: 'echo', message: 'never' })).rejects.toMatchObject({
    code: 'UNAVAILABLE',
  });
  expect(await runsWith('never')).toEqual([]);
});

it('a wait outlasts a server that is away, and ends when its signal is aborted', async () => {
  const { id } = await client.startRun({ agentName: 'echo', message: 'slow' });
  await waitFor(async () => (await client.getRun(id)).text);
  faults = { text: 'node(', queue: ['lose the answer', 'unavailable', 'lose the answer'] };
  const waiting = client.waitForRun(id);
  await waitFor(() => faults.queue.length === 0);

  const controller = new AbortController();
  const aborted = client.waitForRun(id, { signal: controller.signal });
  controller.abort();
  await expect(aborted).rejects.toMatchObject({ name: 'AbortError' });

  release();
  expect(await waiting).toMatchObject({ status: 'COMPLETED' });
});

it('a conversation is continued, read back in order, listed and forked', async () => {
  const { id, conversationId } = await client.startRun({ agentName: 'echo', message: 'one' });
  const second = await client.send({ conversationId, message: 'two' });
  await client.waitForRun(second.id);

  const { messages, latestRun } = await client.getConversation(conversationId);
  expect(messages.map(({ text }) => text)).toEqual(['one', 'You said one', 'two', 'You said two']);
  expect(latestRun?.id).toBe(second.id);
  const { items } = await client.listConversations({ agentName: 'echo', mine: true });
  expect(items[0]?.id).toBe(conversationId);

  const fork = await client.fork({ agentRunId: id, afterStep: 1, message: 'three' });
  expect(fork.conversationId).not.toBe(conversationId);
  expect(await client.waitForRun(fork.id)).toMatchObject({ text: 'You said three' });
});

it("a refusal carries the server's code", async () => {
  const stranger = new HoldpointClient({ url: stack.url, token: 'unknown' });
  const { id } = await client.startRun({ agentName: 'echo', message: 'done' });
  await client.waitForRun(id);

  await expect(stranger.listRuns()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  await expect(client.cancelRun(id)).rejects.toMatchObject({ code: 'CONFLICT' });
  await expect(client.getRun(member.userId)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(client.startRun({ agentName: 'nobody', message: 'x' })).rejects.toMatchObject({
    code: 'NOT_FOUND',
  });
});
