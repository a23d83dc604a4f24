/// <reference lib="dom" />
import type { Page } from 'playwright-core';
import { type Member, type Stack, startStack } from '../support/stack';
import { expectAccessible, openConsole, PHONE } from './support/console';

const PASSWORD = 'a password of some length';

let stack: Stack;
let owner: Member;

beforeAll(async () => {
  stack = await startStack({ workers: 0 });
  owner = await stack.addMember({ email: 'owner@example.com' });
});
afterAll(() => stack.stop());

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();

async function choose(page: Page, item: string) {
  await page
    .getByRole('button', { name: /@example\.com/ })
    .first()
    .click();
  await page.getByRole('menu').getByText(item, { exact: true }).click();
}

test('a link signs in once, and a password then leads back to the page that was asked for', async () => {
  const link = await owner.signInLink();
  const page = await openConsole(stack, undefined, { path: link });
  await choose(page, 'Password');
  await page.getByLabel('New password').fill(PASSWORD);
  await expectAccessible(page);
  await press(page, 'Save password');
  await page.getByText('Your password is saved.').waitFor();

  const readable = await page.evaluate(async () =>
    JSON.stringify([document.cookie, localStorage, sessionStorage, await indexedDB.databases()]),
  );
  expect(readable).toBe('["",{},{},[]]');

  await choose(page, 'Sign out');
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  await page.goto(link);
  await page.getByText('This link has expired or has been used.').waitFor();

  await page.goto('/settings/members?from=notification');
  await page.getByLabel('Email').fill(owner.email);
  await page.getByLabel('Password').fill('wrong');
  await press(page, 'Sign in');
  await page.getByText('The email or the password is wrong.').waitFor();
  await expectAccessible(page);
  await page.getByLabel('Password').fill(PASSWORD);
  await press(page, 'Sign in');
  await page.waitForURL('/settings/members?from=notification');
});

test('sign-in sends nobody on to another site', async () => {
  const page = await openConsole(stack, owner);
  // Under its other name this server is another origin, so a failure reaches no stranger.
  const other = `localhost:${new URL(stack.url).port}/runs`;
  for (const next of [`http://${other}`, `/\\${other}`, `/.//${other}`, 'javascript:void 0']) {
    await page.goto(`/sign-in?next=${encodeURIComponent(next)}`, { waitUntil: 'commit' });
    await page.waitForURL(({ pathname }) => pathname !== '/sign-in');
    expect(page.url()).toBe(`${stack.url}/`);
  }
});

test('an owner invites an approver, who joins on a phone, is edited and is removed', async () => {
  const page = await openConsole(stack, owner, { path: '/settings/members' });
  async function invite(email: string) {
    await press(page, 'Invite');
    await page.getByLabel('Email').fill(email);
    await page.getByLabel('Groups').fill('finance, support');
    await press(page, 'Create link');
    const link = await page.getByRole('textbox', { name: 'Invitation link' }).inputValue();
    await press(page, 'Done');
    return link;
  }
  await invite('mistake@example.com');
  const path = await invite('approver@example.com');

  const guest = await openConsole(stack, undefined, { path, viewport: PHONE });
  await guest.getByLabel('New password').fill(PASSWORD);
  await expectAccessible(guest);
  await press(guest, 'Join');
  await guest.waitForURL('/');

  await page.reload();
  await press(page, 'Edit approver@example.com');
  await page.getByLabel('Role').selectOption('Viewer');
  await press(page, 'Save');
  await page.getByRole('row', { name: /approver@example.com Viewer finance, support/ }).waitFor();
  await expectAccessible(page);
  await press(page, 'Revoke mistake@example.com');
  await page.getByText('No open invitations').waitFor();

  await guest.goto('/settings/members');
  await guest.getByRole('row', { name: /owner@example.com/ }).waitFor();
  expect(await guest.getByRole('main').getByRole('button').count()).toBe(0);

  await press(page, 'Remove approver@example.com');
  await press(page, 'Remove member');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await guest.reload({ waitUntil: 'commit' });
  await guest.getByRole('heading', { name: 'Sign in' }).waitFor();
});

test('the account menu switches between organizations', async () => {
  await stack.addMember({ email: owner.email, org: 'Elsewhere' });
  const page = await openConsole(stack, owner);
  await choose(page, 'Elsewhere');
  await page.getByRole('button', { name: `Elsewhere ${owner.email}` }).waitFor();
  expect(await (await page.request.get('/auth/session')).json()).not.toMatchObject({
    organizationId: owner.organizationId,
  });
});
