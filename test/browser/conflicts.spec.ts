/// <reference lib="dom" />
import { randomUUID } from 'node:crypto';
import type { Page } from 'playwright-core';
import { change, dataOf, mutate } from '../e2e/api/desk';
import { type Member, type Stack, startStack } from '../support/stack';
import { waitFor } from '../support/wait-for';
import { expectAccessible, openConsole } from './support/console';

jest.setTimeout(60_000);

let stack: Stack;
let me: Member;
let other: Member;

// No worker runs, so nothing is sent to the addresses below.
beforeAll(async () => (stack = await startStack({ workers: 0 })));
afterAll(() => stack?.stop());
beforeEach(async () => {
  const org = randomUUID();
  other = await stack.addMember({ org, role: 'OWNER' });
  me = await stack.addMember({ org, role: 'OWNER' });
});

const open = (path: string) => openConsole(stack, me, { path });
const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const read = async (fields: string) =>
  dataOf(await other.graphql(`{ result: viewer { organization { ${fields} } } }`)).organization;
const stored = (fields: string, expected: object) =>
  waitFor(async () => JSON.stringify(await read(fields)) === JSON.stringify(expected));

const clerk = (more: string) => `name: clerk
tools:
  pay:
    type: http
    url: https://pay.example/
    description: Pays
    parameters: { type: object }
${more}
`;

/** Coming back to a tab reads everything again, which must not move the version that a form sends. */
async function comeBack(page: Page, query: string) {
  const isAnswer = (response) => response.request().postData()?.includes(`query ${query}`);
  await Promise.all([
    page.waitForResponse(isAnswer),
    page.evaluate(() => window.dispatchEvent(new Event('visibilitychange'))),
  ]);
}

async function expectDifference(page: Page, row: RegExp) {
  await page.getByRole('alert').getByRole('row', { name: row }).waitFor();
}

async function goOn(page: Page, action: string) {
  await page.getByRole('checkbox', { name: 'I have read this' }).check();
  await press(page, action);
}

test("saving rules deletes another admin's rule only after showing it", async () => {
  const page = await open('/settings/rules');
  await press(page, 'Add a rule');
  await field(page, 'Name').fill('mine');
  const theirs = { name: 'no payouts', tools: ['pay'], action: 'deny' };
  await change(other, 'setOrganizationRules', { rules: [theirs] });
  await comeBack(page, 'OrganizationRules');

  await press(page, 'Save rules');
  await expectDifference(page, /rules .*no payouts.*deny Removed/);
  await expectAccessible(page);
  await Promise.all([page.waitForResponse('/graphql'), press(page, 'Save rules')]);
  expect(await read('rules')).toEqual({ rules: [theirs] });

  await change(other, 'setOrganizationRules', { rules: [{ ...theirs, name: 'later' }] });
  await goOn(page, 'Save rules');
  await expectDifference(page, /later.*Removed/);
  expect(await field(page, 'Name').inputValue()).toBe('mine');
  await goOn(page, 'Save rules');
  await page.getByRole('heading', { name: 'mine' }).waitFor();
});

test('an edit drops no approval unseen, and outlasts a deletion', async () => {
  await change(other, 'publishAgent', { source: clerk('') });
  const page = await open('/agents/clerk/edit');
  const editor = page.getByRole('textbox', { name: 'config.yaml' });
  await editor.fill(clerk('prompt: Mine'));
  await change(other, 'publishAgent', { source: clerk('    approval: required') });
  await comeBack(page, 'Agents');

  await press(page, 'Publish');
  await expectDifference(page, /tools.pay.approval required Removed/);
  await expectAccessible(page);
  await change(other, 'deleteAgent', { name: 'clerk' });
  await goOn(page, 'Publish');
  await page.getByText('Someone has deleted this').waitFor();
  await comeBack(page, 'Agents');
  expect(await editor.inputValue()).toBe(clerk('prompt: Mine'));
  await goOn(page, 'Publish');
  await page.waitForURL('/agents/clerk');
});

test("an admin manages another group's agent, and neither starts nor replaces it unawares", async () => {
  await change(other, 'publishAgent', { source: clerk('access: { groups: [finance] }') });
  const page = await open('/agents/_new');
  await page.getByRole('textbox', { name: 'config.yaml' }).fill(clerk(''));
  await press(page, 'Publish');
  await page.getByText('There is one already').waitFor();
  await expectDifference(page, /access groups: finance Removed/);

  await page.goto('/chat?agent=clerk');
  await page.getByText('Those that you manage are for other groups').waitFor();
  await page.goto('/agents');
  await page.getByText('You cannot start it').waitFor();
  await page.getByRole('link', { name: 'clerk' }).click();
  await page.getByText('You can manage this agent, but not start it').waitFor();
  expect(await page.getByRole('link', { name: 'Start a chat' }).count()).toBe(0);

  await press(page, 'Delete');
  await change(other, 'publishAgent', { source: clerk('prompt: Newer') });
  await press(page, 'Delete agent');
  await expectDifference(page, /prompt Newer Removed/);
  await goOn(page, 'Delete agent');
  await page.getByText('No agents yet').waitFor();
});

test('editing groups gives a demoted member no role back', async () => {
  const page = await open('/settings/members');
  await press(page, `Edit ${other.email}`);
  await field(page, 'Groups').fill('legal');
  await change(me, 'updateMember', { userId: other.userId, role: 'VIEWER' });
  await comeBack(page, 'Members');

  await press(page, 'Save');
  await expectDifference(page, /role VIEWER OWNER/);
  await field(page, 'Role').selectOption('VIEWER');
  await goOn(page, 'Save');
  await page.getByRole('cell', { name: 'Viewer legal' }).waitFor();
});

test('retention is never shortened without a question', async () => {
  await change(other, 'setRetention', { days: 30 });
  const page = await open('/settings');
  const days = field(page, 'Days to keep a finished run');
  await days.fill('60');
  await change(other, 'setRetention', { days: 365 });
  await comeBack(page, 'Retention');

  await press(page, 'Save retention');
  await expectDifference(page, /days 365 60/);
  await goOn(page, 'Save retention');
  await page.getByText('Erase runs after 60 days?').waitFor();
  expect(await read('retentionDays')).toEqual({ retentionDays: 365 });
  await press(page, 'Erase older runs');
  await page.getByText('Runs are erased 60 days').waitFor();

  await days.fill('90');
  await press(page, 'Save retention');
  await stored('retentionDays', { retentionDays: 90 });
});

test('a secret, a webhook, a schedule and an invitation are not overwritten unseen', async () => {
  const secret = { scope: 'ORGANIZATION', name: 'KEY', value: 'a-value' };
  await change(other, 'setSecret', secret);
  const page = await open('/settings/secrets');
  await press(page, 'Replace KEY');
  await field(page, 'Value').fill('my-value');
  await change(other, 'setSecret', { ...secret, hosts: ['pay.example'] });
  await press(page, 'Replace secret');
  await expectDifference(page, /hosts pay.example/);

  const url = 'https://hooks.example/';
  const { webhook } = await change(other, 'createWebhook', { url }, 'webhook { id }');
  await page.goto(`/settings/webhooks/${webhook.id}`);
  await press(page, 'Edit');
  await mutate(other, 'updateWebhook', '__typename', { webhookId: webhook.id, format: 'SLACK' });
  await comeBack(page, 'Webhook');
  await press(page, 'Save webhook');
  await expectDifference(page, /format SLACK STANDARD/);

  await change(me, 'publishAgent', { source: clerk('') });
  const plan = { name: 'Daily', cron: '0 9 * * *', agentName: 'clerk', message: 'Pay' };
  const { schedule } = await change(me, 'createSchedule', plan, 'schedule { id }');
  await page.goto('/schedules');
  await press(page, 'Edit');
  await mutate(me, 'updateSchedule', '__typename', { scheduleId: schedule.id, message: 'Wait' });
  await comeBack(page, 'Schedules');
  await press(page, 'Save schedule');
  await expectDifference(page, /message Wait Pay/);

  await page.goto('/settings/members');
  await press(page, 'Invite');
  await field(page, 'Email').fill('new@example.com');
  await change(other, 'createInvitation', { email: 'new@example.com', role: 'VIEWER' });
  await press(page, 'Create link');
  await expectDifference(page, /role VIEWER MEMBER/);
  await goOn(page, 'Create link');
  await field(page, 'Invitation link').waitFor();
});
