import type { BrowserContext } from 'playwright-core';
import { closeBrowser, openContexts, takeFaults } from './browser';

let shared: BrowserContext[] = [];

beforeEach(async () => {
  shared = await openContexts();
});

// A page that a test opened ends with that test. One from `beforeAll` stays.
afterEach(async () => {
  const own = (await openContexts()).filter((context) => !shared.includes(context));
  await Promise.all(own.map((context) => context.close()));
  expect(takeFaults()).toEqual([]);
});

afterAll(closeBrowser);
