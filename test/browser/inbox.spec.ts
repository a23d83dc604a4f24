/// <reference lib="dom" />
import type { Page } from 'playwright-core';
import { call, inOrder, startSharedStage } from '../e2e/runs/stage';
import { runsOf } from '../support/runs';
import type { Member } from '../support/stack';
import { breakConnection, reply, type ToolHandler } from '../support/tool-server';
import { waitFor } from '../support/wait-for';
import { expectAccessible, openConsole, PHONE } from './support/console';

const parameters = {
  type: 'object',
  properties: {
    order: { type: 'string', description: "The order's number" },
    amount: { type: 'number', maximum: 5000, description: 'In dollars' },
    note: { type: 'string' },
  },
  required: ['order', 'amount'],
};
const refund = {
  description: 'Pay money back on an order',
  parameters,
  approval: {
    when: 'args.amount >= 100',
    reason: 'Refund {{args.amount}} dollars on order {{args.order}}',
    expires: '4h',
  },
};
const AGENTS = {
  desk: { tools: { ask: { type: 'human', description: 'Asks a person' } } },
  refunds: {
    suggestions: ['Refund order A-1001'],
    tools: { refund, get_order: { effect: 'read' } },
  },
  finance: { tools: { refund: { ...refund, approval: { by: 'group:finance' } } } },
  board: { tools: { refund: { ...refund, approval: { ...refund.approval, quorum: 2 } } } },
};

let stage: Awaited<ReturnType<typeof startSharedStage>>;
let owner: Member;
let admin: Member;
let started: string[] = [];

beforeAll(async () => {
  stage = await startSharedStage(AGENTS);
  owner = await stage.stack.addMember({ email: 'owner@example.com' });
  admin = await stage.stack.addMember({ email: 'admin@example.com', role: 'ADMIN' });
});
afterEach(async () => {
  await Promise.allSettled(started.map(runsOf(owner).cancel));
  started = [];
});
afterAll(() => stage?.stop());

interface Setting {
  agent?: string;
  tool?: ToolHandler;
  said?: string;
  answer?: string;
}

/** A run that looks an order up, asks to refund it, and waits. */
async function held(args: object = {}, setting: Setting = {}) {
  const { agent = 'refunds', said = 'The lamp arrived broken.', answer = 'All settled.' } = setting;
  const scene = await stage.scene(
    inOrder(
      ...(agent === 'refunds' ? [{ calls: [call('get_order', { order: 'A-1' })] }] : []),
      { text: said, calls: [call('refund', { order: 'A-1', amount: 250, ...args })] },
      { text: answer },
    ),
    (sent, response) =>
      sent.path.endsWith('refund') && setting.tool
        ? setting.tool(sent, response)
        : { item: 'lamp' },
  );
  const { id } = await scene.start(agent, 'Please refund my order');
  started.push(id);
  return {
    ...scene,
    run: await scene.until(id, 'AWAITING_APPROVAL'),
    refunds: () => scene.calls().filter(({ path }) => path.endsWith('refund')),
    ended: () => scene.until(id, 'COMPLETED'),
  };
}

const open = (member = owner, options = {}) => openConsole(stage.stack, member, options);
const card = (page: Page) => page.getByRole('article');
const rows = (page: Page) => page.getByRole('region', { name: 'Requests' }).getByRole('link');
const see = (page: Page, text: string | RegExp) => card(page).getByText(text).first().waitFor();
const button = (page: Page, name: string) =>
  page.getByRole('button', { name, exact: true, disabled: false });
const titled = (page: Page, title: string) => waitFor(async () => (await page.title()) === title);

test('an empty inbox leads to the chat, a hold arrives by itself, and its result follows the approval', async () => {
  const page = await open();
  await page.getByText('tell the refunds agent: “Refund order A-1001”').waitFor();
  expect(await page.getByRole('link', { name: 'Try it' }).getAttribute('href')).toBe(
    '/chat?agent=refunds',
  );
  await expectAccessible(page);

  const scene = await held();
  await titled(page, '(1) Inbox · Holdpoint');
  await card(page).getByRole('heading', { name: 'Refund 250 dollars on order A-1' }).waitFor();
  await card(page).getByText('The agent first made 1 other call').click();
  expect(await card(page).innerText()).toMatch(
    /amount\s+250[^]*Asked by\s+member-[^]*Please refund my order[^]*item\s+lamp[^]*arrived broken[^]*args.amount >= 100[^]*Nobody yet\s+Time left\s+4 h/,
  );
  await expectAccessible(page);

  await button(page, 'Approve').click();

  await see(page, 'You approved it.');
  await see(page, 'All settled.');
  await titled(page, 'Inbox · Holdpoint');
  expect(scene.refunds()).toMatchObject([{ body: { order: 'A-1', amount: 250 } }]);
});

test('an edit shows its difference, is checked, and is what runs', async () => {
  const scene = await held();
  const page = await open();
  // The second half of a double click, which began on something else.
  await button(page, 'Approve').dispatchEvent('click', { detail: 2 });
  await button(page, 'Edit').click();

  await page.getByLabel('amount').fill('1,5');
  await see(page, 'Write a number with no commas');
  await page.getByLabel('amount').fill('9000');
  await button(page, 'Approve with changes').click();
  expect(await page.getByRole('alert').innerText()).toMatch(/refused.*5000/s);

  await page.getByLabel('amount').fill('120');
  const changes = page.getByRole('group', { name: 'Your changes' });
  expect(await changes.locator('dt, del, ins').allInnerTexts()).toEqual(['amount', '250', '120']);
  await expectAccessible(page);
  await button(page, 'Approve with changes').click();

  await see(page, 'You approved it with changes.');
  expect(await card(page).locator('del, ins').allInnerTexts()).toEqual(['250', '120']);
  await scene.ended();
  expect(scene.refunds().map(({ body }) => body)).toEqual([{ order: 'A-1', amount: 120 }]);
});

test('an edit takes no nested number that would be sent as another', async () => {
  const scene = await held({ lines: [{ id: 1 }] });
  const page = await open();
  await button(page, 'Edit').click();

  for (const number of ['1e999', '9007199254740993']) {
    await page.getByLabel('lines').fill(`[{ "id": ${number} }]`);
    expect(await card(page).innerText()).toMatch(/too large to be sent[^]*Nothing is changed/);
  }
  await page.getByLabel('lines').fill('[{ "id": 2 }]');
  await button(page, 'Approve with changes').click();

  await scene.ended();
  expect(scene.refunds()).toMatchObject([{ body: { lines: [{ id: 2 }] } }]);
});

test('the keys alone deny one hold with a reason, and approve the next', async () => {
  const [first, second] = [await held(), await held({ order: 'A-2' })];
  const page = await open();
  await see(page, 'order A-1');
  await page.keyboard.press('j');
  await see(page, 'order A-2');

  await page.keyboard.press('d');
  await page.keyboard.type('Just a knock, no damage');
  await page.keyboard.press('Enter');
  await see(page, 'You denied it.');
  await page.keyboard.press('n');
  await see(page, 'order A-1');
  await button(page, 'Approve').waitFor();
  await page.keyboard.press('a');
  expect(await page.locator('button:focus').innerText()).toMatch(/^Approve/);
  await page.keyboard.press('Enter');

  await Promise.all([first.ended(), second.ended()]);
  expect([first.refunds().length, second.refunds().length]).toEqual([1, 0]);
  expect(JSON.stringify(second.results())).toContain('Just a knock, no damage');
  await page.getByText('0 waiting').waitFor();
  await page.keyboard.press('c');
  await page.getByText('Nothing waits for you').waitFor();
});

test('of two approvers who race, the slower is told who decided', async () => {
  const scene = await held();
  const [slower, faster] = await Promise.all([open(admin), open(owner)]);
  await slower.route('/graphql', async (route) => {
    if (route.request().postData()?.includes('mutation')) await scene.ended();
    await route.continue();
  });
  const answer = slower.waitForResponse((each) => /mutation/.test(each.request().postData() ?? ''));

  await button(slower, 'Approve').click();
  await button(faster, 'Approve').click();

  expect(await (await answer).json()).toMatchObject({
    errors: [{ extensions: { code: 'CONFLICT' } }],
  });
  await see(slower, 'Already decided by owner@example.com, who approved it.');
  await see(faster, 'You approved it.');
  expect(await card(slower).getByRole('button').count()).toBe(0);
  expect(scene.refunds()).toHaveLength(1);
});

test('a list that changes moves nothing under the pointer or the keys', async () => {
  const [first, second] = [await held(), await held({ order: 'A-2' })];
  const page = await open();
  await button(page, 'Deny').click();
  await page.keyboard.type('Not th');
  const secondRow = rows(page).filter({ hasText: 'A-2' });
  const place = await secondRow.boundingBox();

  await runsOf(admin).approve(first.run);
  await held({ order: 'A-3' });
  await rows(page).filter({ hasText: 'A-3' }).waitFor();
  await see(page, 'Already decided by admin@example.com');
  // The rest of the reason, whose letters are shortcuts too.
  await page.keyboard.type('is one, Jan ');

  expect(await secondRow.boundingBox()).toEqual(place);
  expect(new URL(page.url())).toMatchObject({ pathname: '/', search: '' });
  expect(await card(page).getByRole('heading', { level: 2 }).innerText()).toContain('A-1');
  await secondRow.click();
  await button(page, 'Approve').waitFor();
  expect(second.refunds()).toEqual([]);
});

test('a question is answered, with the turn before it at hand', async () => {
  const asking = { calls: [call('ask', { question: 'Which colour?' })] };
  const scene = await stage.scene(inOrder({ text: 'We sell lamps.' }, asking));
  const { conversationId } = await scene.reach('COMPLETED', 'desk');
  const { id } = await scene.reach('AWAITING_APPROVAL', 'desk', { conversationId });
  started.push(id);
  const page = await open(scene.member);

  await card(page).getByText('Just before this').click();
  await see(page, 'We sell lamps.');
  await button(page, 'Answer').click();
  await page.getByLabel('Your answer').fill('Green');
  await page.keyboard.press('Control+Enter');

  await see(page, 'You answered it.');
  await scene.until(id, 'COMPLETED');
  expect(JSON.stringify(scene.results())).toContain('Green');
});

test('a member whom the rule names decides a run of somebody else, without its conversation', async () => {
  const { refunds, ended } = await held({}, { agent: 'finance' });
  const page = await open(await stage.stack.addMember({ role: 'MEMBER', groups: ['finance'] }));
  await see(page, 'Please refund my order');
  expect(
    await card(page)
      .getByRole('link', { name: /conversation/ })
      .count(),
  ).toBe(0);

  await button(page, 'Approve').click();

  await ended();
  expect(refunds()).toHaveLength(1);
});

test('a viewer sees the votes so far, and no button', async () => {
  const { run } = await held({}, { agent: 'board' });
  const page = await open(await stage.stack.addMember({ role: 'VIEWER' }));
  await see(page, '0 of 2 approvals');

  await runsOf(admin).approve(run);

  await see(page, '1 of 2 approvals');
  await see(page, 'admin@example.com');
  await see(page, 'You cannot decide this.');
  expect(await page.getByRole('main').getByRole('button').count()).toBe(0);
  expect(await page.title()).toBe('Inbox · Holdpoint');
});

test('a call in doubt can be sent again, recorded as done or left unknown, on a phone', async () => {
  const inDoubt = (order: string) => held({ order, amount: 40 }, { tool: breakConnection });
  const [again, done, unknown] = [await inDoubt('A-1'), await inDoubt('A-2'), await inDoubt('A-3')];
  const page = await open(owner, { viewport: PHONE, colorScheme: 'dark' });
  const key = String(again.refunds()[0]?.headers['idempotency-key']);
  await rows(page).first().waitFor();
  await rows(page).first().click();
  await see(page, key);
  expect(await card(page).innerText()).toMatch(/What was sent[^]*amount\s+40[^]*Sent\s+\w+ \d+, /);
  await expectAccessible(page);

  await button(page, 'Try again').click();
  await button(page, 'Send it again').click();
  await see(page, 'You chose to try again.');
  await waitFor(() => again.refunds().length === 2);
  expect(again.refunds()[1]?.headers['idempotency-key']).toBe(key);

  await page.getByRole('link', { name: 'Next request' }).click();
  await see(page, 'A-2');
  expect(await page.getByRole('main').evaluate((main) => main.scrollTop)).toBe(0);
  await button(page, 'It happened').click();
  await button(page, 'Record that it happened').click();
  await see(page, 'You said that it happened.');
  expect((await done.ended()).toolCalls[1]).toMatchObject({ status: 'SUCCEEDED' });

  await page.getByRole('link', { name: 'Next request' }).click();
  await button(page, 'Leave it unknown').click();
  await button(page, 'Go on without knowing').click();
  await see(page, 'You left it unknown.');
  await unknown.ended();
  expect(JSON.stringify(unknown.results())).toMatch(/unknown/);
  expect([done.refunds().length, unknown.refunds().length]).toEqual([1, 1]);
});

test('a repeat, and a call after an unsure one, say why they are held and take a second step', async () => {
  const paying = (amount: number) => ({ calls: [call('refund', { order: 'A-1', amount })] });
  const timedOut = reply(504, { error: { code: 'timeout', message: 'The bank timed out.' } });
  const scene = await stage.scene(inOrder(paying(40), paying(40), paying(30)), () =>
    scene.calls().length === 1 ? 'paid' : timedOut,
  );
  const { id } = await scene.reach('AWAITING_APPROVAL', 'refunds');
  started.push(id);
  const page = await open(owner, { path: `/runs/${id}` });

  await see(page, /An identical call, sent at .* has already succeeded/);
  await expectAccessible(page);
  await button(page, 'Do it again').click();
  await button(page, 'Send it again').click();

  await see(page, 'This call has not been sent');
  await see(page, /"amount":40.* may have taken effect\. It ended with: The bank timed out\./);
  await page.getByText('Failed, but may have taken effect').waitFor();
  await button(page, 'Deny').click();
  await button(page, 'Deny the call').click();

  await scene.until(id, 'COMPLETED');
  expect(scene.bodies().map(({ amount }) => amount)).toEqual([40, 40]);
});

test('hostile text stays text, and none of it is hidden', async () => {
  const picture = `${stage.stack.url}/picture.png`;
  const markup = `<img src="${picture}"><script>document.title = 1</script> ![seen](${picture}) [pay](javascript:alert(1))`;
  const note = `${'x'.repeat(5000)} and the rest`;
  await held(
    { order: 'A-\u202e1001\u200b', note, '<b>to\u2066</b>': markup, 'order ': [' A\ufffc1\n'] },
    { said: markup, answer: `Paid. ${markup}` },
  );
  const page = await open(owner, { viewport: PHONE });
  const planted = page.getByRole('main').locator('img, script, b, a[href^="javascript"]');
  await rows(page).first().click();

  await see(page, markup);
  await see(page, '<b>toU+2066</b>');
  expect(await card(page).innerText()).toMatch(/orderU\+0020\s+1\s+U\+0020AU\+FFFC1U\+000A/);
  expect(await card(page).getByRole('heading', { level: 2 }).innerText()).toContain('U+202E');
  expect(await page.getByRole('main').textContent()).not.toMatch(/[\u202e\u200b\u2066]/);
  expect(await planted.count()).toBe(0);
  await button(page, 'Show 3,813 more characters').click();
  await see(page, note);
  const overflow = page.getByRole('main').evaluate((main) => main.scrollWidth - main.clientWidth);
  expect(await overflow).toBe(0);

  await button(page, 'Approve').click();
  await see(page, 'Image not loaded: seen');
  expect(await planted.count()).toBe(0);
});
