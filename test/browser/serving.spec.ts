/// <reference lib="dom" />
import { type Member, type Stack, startStack } from '../support/stack';
import { waitFor } from '../support/wait-for';
import { takeFaults } from './support/browser';
import { expectAccessible, openConsole } from './support/console';

let stack: Stack;
let owner: Member;

beforeAll(async () => {
  stack = await startStack({ workers: 0 });
  owner = await stack.addMember();
});
afterAll(() => stack.stop());

const get = (path: string, headers = {}) => fetch(stack.url + path, { headers });

test("the console's paths give its page, which no other site may frame", async () => {
  for (const path of ['/', '/runs', '/runs/any', '/settings/tokens', '/sign-in?next=/runs']) {
    const { status, headers } = await get(path);
    expect([path, status, Object.fromEntries(headers)]).toMatchObject([
      path,
      200,
      {
        'content-type': 'text/html; charset=utf-8',
        'cache-control': 'no-store',
        'content-security-policy': expect.stringMatching(/^default-src 'none'.*ancestors 'none'$/),
        'x-content-type-options': 'nosniff',
        'referrer-policy': 'same-origin',
      },
    ]);
    expect(headers.get('content-security-policy')).not.toContain('unsafe');
  }
});

test('any other path is not found, in JSON', async () => {
  for (const path of ['/v1/nothing', '/api/runs', '/assets/gone.js', '/index.html']) {
    const response = await get(path);
    const { error } = JSON.parse(await response.text());
    expect([path, response.status, error.code]).toEqual([path, 404, 'NOT_FOUND']);
    expect(response.headers.get('cache-control')).toBeNull();
  }
});

test('the page runs no inline script, and takes a style only with its nonce', async () => {
  const page = await openConsole(stack, owner);
  const seen = await page.evaluate(() => {
    const add = (tag: string, textContent: string, nonce?: string) =>
      document.head.append(Object.assign(document.createElement(tag), { textContent, nonce }));
    const { nonce } = document.querySelector<HTMLElement>('meta[property=csp-nonce]') ?? {};
    add('script', 'document.body.dataset.ran = "yes"', nonce);
    add('style', 'body { --without: yes }');
    add('style', 'body { --with: yes }', nonce);
    const style = getComputedStyle(document.body);
    const values = ['--without', '--with'].map((name) => style.getPropertyValue(name));
    return [document.body.dataset.ran, ...values];
  });
  expect(seen).toEqual([undefined, '', 'yes']);

  const faults: string[] = [];
  await waitFor(() => faults.push(...takeFaults()) === 2);
  expect(faults).toEqual([expect.stringMatching(/script-src/), expect.stringMatching(/style-src/)]);
});

test('a button without a name does not pass as accessible', async () => {
  const page = await openConsole(stack, owner);
  await page.evaluate(() => document.body.append(document.createElement('button')));
  await expect(expectAccessible(page)).rejects.toThrow('button-name');
});
