/// <reference lib="dom" />
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { gate } from '../e2e/runs/stage';
import { agentFile } from '../support/agent-file';
import { type ModelScript, type ModelServer, startModelServer } from '../support/model-server';
import { runsOf } from '../support/runs';
import { type Member, type Stack, startStack } from '../support/stack';
import { waitFor } from '../support/wait-for';
import { expectAccessible, openConsole } from './support/console';

const EXAMPLE = join(__dirname, '../../examples/agents/refunds');
const NEVER = new Promise(() => undefined);

let stack: Stack;
let model: ModelServer;
let owner: Member;
let script: ModelScript;

beforeAll(async () => {
  model = await startModelServer((request) => script(request));
  const agents = { 'writer.json': agentFile('writer', { model }) };
  for (const name of ['config.yaml', 'demo.yaml', 'shop.ts']) {
    agents[`refunds/${name}`] = readFileSync(join(EXAMPLE, name), 'utf8');
  }
  stack = await startStack({ agents, env: { HOLDPOINT_BACKEND: 'demo' } });
  owner = await stack.addMember({ email: 'owner@example.com' });
});
afterAll(() => Promise.all([stack.stop(), model.close()]));

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const link = (page: Page, name: string) => page.getByRole('link', { name, exact: true });
const see = (page: Page, text: string) => page.getByText(text, { exact: true }).waitFor();
const ledger = () => readFileSync(join(stack.agentsDir, 'refunds/ledger.jsonl'), 'utf8');

async function say(page: Page, message: string) {
  await page.getByRole('textbox', { name: 'Message' }).fill(message);
  await page.keyboard.press('Enter');
}

async function chatWithWriter(message: string) {
  const page = await openConsole(stack, owner, { path: '/chat?agent=writer' });
  await say(page, message);
  await page.waitForURL('/chat/*');
  return page;
}

test('a newcomer starts the example, approves its refund and reads the result', async () => {
  const page = await openConsole(stack, owner);
  await link(page, 'Chat').click();
  await see(page, 'Looks up orders and refunds them');
  await expectAccessible(page);
  await button(page, 'Refund order A-1001').click();

  const card = page.getByRole('article', { name: 'Refund 149 dollars on order A-1001' });
  await card.waitFor();
  await see(page, 'Demo: a script stands in for the model');
  await expectAccessible(page);
  expect(ledger()).toBe('');

  const viewer = await stack.addMember({ role: 'VIEWER' });
  const watching = await openConsole(stack, viewer, { path: page.url() });
  await watching.getByText('You cannot decide this').waitFor();
  const controls = watching.getByRole('main').locator('button:visible, textarea');
  expect(await controls.allTextContents()).toEqual([]);

  await button(page, 'Approve').click();
  await see(page, 'I refunded 149 dollars on order A-1001.');
  await see(page, 'Approved by you');
  await see(watching, 'Approved by owner@example.com');
  expect(JSON.parse(ledger())).toMatchObject({ order: 'A-1001', amount: 149 });

  await link(page, 'New chat').click();
  await page.getByRole('link', { name: /^Refund order A-1001/ }).click();
  await see(page, 'Approved by you');
  await say(page, 'What about A-1001?');
  await page.getByText('with 149 dollars refunded so far').waitFor();
});

test('a reload in the middle of an answer goes on with it, and Stop ends one', async () => {
  let finish = () => {};
  const stall = new Promise<void>((resolve) => (finish = resolve));
  script = () => ({ text: ['The **first** ', 'half'], stall });
  const asked = model.requests.length;
  const page = await chatWithWriter('Tell me');
  await see(page, 'The first half');

  await page.reload();
  await see(page, 'The first half');
  await see(page, 'Working');
  expect(await page.locator('p strong').allTextContents()).toEqual(['first']);
  finish();
  await see(page, 'Finished');
  expect(await page.getByText('The first half', { exact: true }).count()).toBe(1);
  expect(model.requests).toHaveLength(asked + 1);

  script = () => ({ text: 'On and on', stall: NEVER });
  await say(page, 'And then?');
  await see(page, 'On and on');
  await button(page, 'Stop').click();
  await see(page, 'Stopped');
  await waitFor(() => model.requests.at(-1)?.abandoned);
  expect(await page.getByText('On and on').count()).toBe(1);
});

test('the words of a broken attempt give way to those of the next', async () => {
  let attempts = 0;
  let breakOff = () => {};
  const stall = new Promise<void>((resolve) => (breakOff = resolve));
  script = () =>
    attempts++ === 0
      ? {
          text: 'A false start',
          stall,
          cut: 'break',
        }
      : { text: 'A second go', stall: NEVER };
  const page = await chatWithWriter('Try');
  await see(page, 'A false start');
  await page.reload();
  await see(page, 'A false start');
  breakOff();
  await page.getByText('A second go').waitFor();
  expect(await page.getByText('A false start').count()).toBe(0);
});

test('a message that is sent again after a lost reply makes one turn', async () => {
  script = () => ({ text: 'Noted' });
  const page = await chatWithWriter('First');
  await see(page, 'Finished');
  await page.route('/graphql', async (route) => {
    if (!route.request().postData()?.includes('sendMessage')) return route.continue();
    await route.fetch();
    await route.abort();
  });
  await say(page, 'Second');
  await page.getByRole('alert').getByText('cannot be reached').waitFor();
  await page.unrouteAll({ behavior: 'wait' });

  await page.keyboard.press('Enter');
  await waitFor(async () => (await page.getByRole('textbox').inputValue()) === '');
  const { data } = await owner.graphql(
    'query ($id: ID!) { node(id: $id) { ... on Conversation { runs { totalCount } } } }',
    { id: page.url().split('/').at(-1) },
  );
  expect(data.node.runs.totalCount).toBe(2);
});

test('a failed turn says why, and a long conversation is read a page at a time', async () => {
  script = () => ({ status: 400, body: { error: { message: 'The model is retired' } } });
  const page = await chatWithWriter('Turn 1');
  await page.getByRole('alert').getByText('The model is retired').waitFor();

  script = ({ userMessage }) => ({ text: `Answer to ${userMessage}` });
  for (let turn = 2; turn <= 16; turn++) {
    await owner.graphql(
      'mutation ($input: SendMessageInput!) { sendMessage(input: $input) { __typename } }',
      {
        input: { conversationId: page.url().split('/').at(-1), message: `Turn ${turn}` },
      },
    );
  }
  await see(page, 'Answer to Turn 16');
  const turns = page.getByRole('main').locator('section');
  expect(await turns.count()).toBe(15);
  await button(page, 'Show earlier messages').click();
  await turns.first().getByText('The model is retired').waitFor();
  expect(await turns.count()).toBe(16);

  // A message that is sent while the earlier ones are on their way does not lose them.
  await page.reload();
  await see(page, 'Answer to Turn 16');
  let isHeld = false;
  await page.route('/graphql', async (route) => {
    if (isHeld || !route.request().postDataJSON().variables?.cursor) return route.continue();
    isHeld = true;
  });
  await button(page, 'Show earlier messages').click();
  await waitFor(() => isHeld);
  await say(page, 'Turn 17');
  await turns.first().getByText('The model is retired').waitFor();
  await see(page, 'Answer to Turn 17');

  await page.goto(page.url().slice(0, -1));
  await see(page, 'There is no such conversation');
});

test('a turn that ends during the first read of its conversation is shown as finished', async () => {
  const answer = gate();
  script = () => ({ text: 'Just in time', stall: answer.opened });
  const runs = runsOf(owner);
  const { id, conversationId } = await runs.start('writer', 'Hurry');
  const page = await openConsole(stack, owner, { path: '/agents' });

  // The page reads the unfinished turn, the turn ends, the socket connects, and the read arrives.
  const connected = gate();
  await page.routeWebSocket('/graphql', (socket) => {
    socket.onMessage(async (message) => {
      if (JSON.parse(String(message)).type !== 'connection_init') return connected.open();
      await runs.until(id, 'COMPLETED');
      socket.send(JSON.stringify({ type: 'connection_ack' }));
    });
  });
  await page.route('/graphql', async (route) => {
    if (!route.request().postData()?.includes('query Conversation(')) return route.continue();
    const response = await route.fetch();
    answer.open();
    await connected.opened;
    await route.fulfill({ response });
  });
  await page.goto(`/chat/${conversationId}`);
  await see(page, 'Finished');
  expect(await page.getByRole('main').innerText()).not.toContain('Working');
  await page.unrouteAll({ behavior: 'wait' });
});

test('hostile Markdown stays text, loads nothing and links to no script', async () => {
  const html =
    '<img src="/raw.png" onerror="document.title = 1"><script>document.title = 1</script>';
  const text = [
    html,
    `![chart](${model.baseUrl}/pixel.png)`,
    '[one](javascript:alert(1)) [two](JaVaScRiPt&#58;alert(1)) [three](data:text/html,x) [four](/auth/sign-out)',
    '[manual](https://example.com/manual)',
  ];
  script = () => ({ text: text.join('\n\n') });
  const page = await chatWithWriter('<b>Mine</b> too');
  await see(page, 'Image not loaded: chart');

  const turn = page.getByRole('main').locator('section');
  expect(await turn.textContent()).toContain(`<b>Mine</b> too${html}`);
  expect(await turn.locator('img, script, b').count()).toBe(0);
  const targets = await turn
    .locator('a')
    .evaluateAll((all) => all.map((a) => a.getAttribute('href')));
  expect(targets).toEqual(['https://example.com/manual', expect.stringMatching(/^\/runs\//)]);
});

test("an agent's page tells its tools and rules in words", async () => {
  const page = await openConsole(stack, owner, { path: '/agents' });
  await link(page, 'refunds').waitFor();
  await expectAccessible(page);
  await link(page, 'refunds').click();
  await see(page, 'Pay money back on an order');
  await see(page, 'It needs 2 approvals from someone in finance. Whoever asked does not count.');
  expect(await link(page, 'Edit').count()).toBe(0);
  await expectAccessible(page);
});

test('publishing shows an error at its line, and keeps each version', async () => {
  const file = (prompt: string, more = '') =>
    `name: greeter\n${more}prompt: ${prompt}\nexecutor:\n  model: openai/gpt-5-mini\n`;
  const page = await openConsole(stack, owner, { path: '/agents' });
  await link(page, 'New agent').click();
  await see(page, 'Ready to publish');
  const editor = page.getByRole('textbox', { name: 'config.yaml' });
  await editor.fill(file('Say hello', 'description: Greets\nsuggestions: 7\n'));
  await page.getByRole('button', { name: /^Error at line 3 .*suggestions/ }).waitFor();
  expect(await page.locator('[data-line][data-tone=danger]').getAttribute('data-line')).toBe('3');
  await expectAccessible(page);

  await button(page, 'Publish').click();
  await page.locator('textarea:focus').waitFor();
  const caretLine = await editor.evaluate(
    (area: HTMLTextAreaElement) => area.value.slice(0, area.selectionStart).split('\n').length,
  );
  expect(caretLine).toBe(3);

  await editor.fill(file('Say hello'));
  await button(page, 'Publish').click();
  await link(page, 'Edit').click();
  await editor.fill(file('Say goodbye'));
  await button(page, 'Publish').click();
  await page.waitForURL('/agents/greeter');
  await see(page, 'Say goodbye');
  await page.locator('a[href*="version="]').nth(1).click();
  await see(page, 'Say hello');
  await page.getByText('This is not the version that new runs use').waitFor();
});
