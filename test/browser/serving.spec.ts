/// <reference lib="dom" />
import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { joinSharedStack, type SharedStack } from '../support/shared-stack';
import type { Member } from '../support/stack';
import { waitFor } from '../support/wait-for';
import { takeFaults } from './support/browser';
import { expectAccessible, openConsole } from './support/console';

const BUILT = join(__dirname, '../../dist/apps/console');

let stack: SharedStack;
let owner: Member;

beforeAll(async () => {
  stack = await joinSharedStack();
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

test.each(['br', 'gzip', null])('an asset is kept for good, and sent as %s', async (encoding) => {
  const [script = ''] = /\/assets\/[^"]+\.js/.exec(await (await get('/')).text()) ?? [];
  const response = await get(script, { 'accept-encoding': encoding ?? 'identity' });
  expect(response.headers.get('content-encoding')).toBe(encoding);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'cache-control': expect.stringContaining('immutable'),
    'content-type': expect.stringContaining('javascript'),
    vary: expect.stringMatching(/accept-encoding/i),
  });
  expect(await response.text()).toBe(readFileSync(join(BUILT, script), 'utf8'));
});

test('the first screen loads less than 300 kB, gzipped', async () => {
  const page = await openConsole(stack, owner);
  await page.getByRole('heading', { name: 'Inbox' }).waitFor();
  await page.getByRole('status', { name: 'Loading' }).waitFor({ state: 'hidden' });
  const loaded = await page.evaluate(async () => {
    await document.fonts.ready;
    return performance.getEntriesByType('resource').map(({ name }) => new URL(name).pathname);
  });
  const assets = [...new Set(loaded.filter((path) => path.startsWith('/assets/')))];
  expect(assets.map(extname)).toEqual(expect.arrayContaining(['.js', '.css', '.woff2']));
  const sizes = assets.map((path) => gzipSync(readFileSync(join(BUILT, path))).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(300_000);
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
