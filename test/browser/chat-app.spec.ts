import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { serveOnLoopback } from '../support/loopback-server';
import { inheritedEnv } from '../support/processes';
import { type Stack, startStack } from '../support/stack';
import { waitFor } from '../support/wait-for';
import { newPage } from './support/browser';
import { expectAccessible } from './support/console';

const EXAMPLE = join(__dirname, '../../examples/chat-app');

let stack: Stack;
let host: ChildProcess;
let origin: string;

beforeAll(async () => {
  // Holdpoint must be told the page's origin before the page's server can be told Holdpoint's.
  const placeholder = await serveOnLoopback(() => undefined);
  origin = placeholder.url;
  stack = await startStack({
    env: {
      HOLDPOINT_AGENTS: join(EXAMPLE, 'agents'),
      HOLDPOINT_BACKEND: 'demo',
      HOLDPOINT_CORS_ORIGINS: origin,
    },
  });
  const { token } = await stack.addMember({ operator: true });
  await placeholder.close();
  const env = { HOLDPOINT_URL: stack.url, HOLDPOINT_TOKEN: token, PORT: new URL(origin).port };
  host = spawn(process.execPath, [join(EXAMPLE, 'server.mjs')], {
    env: { ...inheritedEnv(), ...env },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  await waitFor(async () => (await fetch(origin)).ok);
});
afterAll(async () => {
  if (host.kill('SIGKILL')) await once(host, 'exit');
  await stack.stop();
});

test("the example's page holds a refund through a reload, approves it, and denies the next", async () => {
  const page = await newPage(origin, { otherOrigins: [stack.url] });
  const button = (name: string) => page.getByRole('button', { name });
  const shown = async () =>
    (await page.getByRole('log').locator('p, header').allTextContents()).map((text) => text.trim());
  const askForRefund = async () => {
    await page.getByLabel('Message').fill('Refund order A-1001');
    await button('Send').click();
    await button('Approve').waitFor();
  };
  const asked = [
    'Refund order A-1001',
    'getOrder Done',
    'Order A-1001 is a desk lamp for 149 dollars.',
  ];

  await page.goto('/');
  await askForRefund();
  const resumed = page.waitForResponse(/\/stream$/);
  await page.reload();
  await (await resumed).finished();
  await expectAccessible(page);
  expect(await shown()).toEqual([...asked, 'refund Needs your approval']);

  await button('Approve').click();
  await page.getByText('I refunded 149 dollars on order A-1001.').waitFor();
  await askForRefund();
  await button('Deny').click();
  await page.getByText('I have not refunded anything.').waitFor();
  expect(await shown()).toEqual([
    ...[...asked, 'refund Done', 'I refunded 149 dollars on order A-1001.'],
    ...[...asked, 'refund Denied', 'I have not refunded anything.'],
  ]);
});

test('an answer whose connection broke is shown once when it is resumed', async () => {
  const page = await newPage(origin, { otherOrigins: [stack.url] });
  await page.goto('/');
  await page.evaluate(() => {
    const { fetch } = window;
    window.fetch = async (url, init) => {
      const response = await fetch(url, init);
      if (init?.method !== 'POST' || !init.body) return response;
      const whole = await response.text();
      const start = whole.slice(0, whole.lastIndexOf('data: {"type":"finish"'));
      const body = new ReadableStream({
        start(stream) {
          stream.enqueue(new TextEncoder().encode(start));
          Object.assign(window, { cut: () => stream.error(new TypeError('network error')) });
        },
      });
      return new Response(body, response);
    };
  });
  await page.getByLabel('Message').fill('Refund order A-1002');
  await page.getByRole('button', { name: 'Send' }).click();
  await page.getByText('I refunded').waitFor();
  await page.evaluate('cut()');

  const resumed = page.waitForResponse(/\/stream$/);
  await page.getByRole('button', { name: 'Reconnect' }).click();
  await (await resumed).finished();
  await page.getByLabel('Message').fill('Thanks');
  await page.getByRole('button', { name: 'Send' }).click({ trial: true });
  expect(await page.getByText('I refunded').count()).toBe(1);
});
