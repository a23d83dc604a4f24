import type { Page } from 'playwright-core';
import { change, codeOf, type Desk, mutate, startDesk } from '../e2e/api/desk';
import type { Member } from '../support/stack';
import { waitFor } from '../support/wait-for';
import { expectAccessible, openConsole } from './support/console';

let desk: Desk;
let operator: Member;

beforeAll(async () => {
  desk = await startDesk({ env: { HOLDPOINT_CONCURRENCY: '7' } });
  operator = await desk.stack.addMember({ operator: true });
});
afterAll(() => desk.stop());

const overview = async (member: Member, args: string, fields: string) =>
  (await member.graphql(`{ overview(${args}) { ${fields} } }`)).data.overview;
const stat = (page: Page, label: string) =>
  page.locator('dl > div', { has: page.getByText(label, { exact: true }) }).locator('dd');

test("the time to approval runs from a hold's opening to its decision", async () => {
  const member = await desk.stack.addMember({ org: 'Waiting' });
  const beforeOpening = Date.now();
  const { id, pendingApprovals } = await desk.run(member, 'hold');
  const afterOpening = Date.now();
  const read = async () => (await overview(member, 'days: 2', 'total { medianWaitMs }')).total;
  expect(await read()).toEqual({ medianWaitMs: null });

  const beforeDeciding = Date.now();
  const decisions = [{ ...pendingApprovals[0], approved: true }];
  await mutate(member, 'submitAgentRunApproval', '__typename', { agentRunId: id, decisions });
  const afterDeciding = Date.now();
  await desk.idle();
  const { medianWaitMs } = await read();
  expect(medianWaitMs).toBeGreaterThanOrEqual(beforeDeciding - afterOpening);
  expect(medianWaitMs).toBeLessThanOrEqual(afterDeciding - beforeOpening);
});

test.each(['days: 0', 'days: 91', 'timeZone: "Nowhere"'])('%s is invalid', async (args) => {
  expect(codeOf(await operator.graphql(`{ overview(${args}) { isPartial } }`))).toBe('INVALID');
});

test('the overview sums up the chosen period, in charts and in tables', async () => {
  const page = await openConsole(desk.stack, operator, { path: '/overview' });
  await page.getByText('No runs in this period').waitFor();

  const history = [
    ['hello', 2, 1.5, [60_000, 120_000]],
    ['fail', 2, 0.5, [660_000]],
    ['hold', 3, 1, null],
    ['fail', 20, 4, null],
  ] as const;
  for (const [message, daysAgo, cost, waits] of history) {
    const { id } = await desk.run(operator, message);
    await desk.stack.sql(
      `UPDATE runs SET created_at = now() - $2 * interval '24 hours', cost_usd = $3, hold_waits_ms = $4
       WHERE id = $1`,
      [id, daysAgo, cost, waits && JSON.stringify(waits)],
    );
  }
  await page.reload();
  await page.getByRole('row', { name: 'invalid_request 2' }).waitFor();
  await page.getByLabel('Period').selectOption('Last 7 days');
  await page.getByRole('row', { name: 'invalid_request 1' }).waitFor();
  expect(new URL(page.url()).search).toBe('?days=7');
  expect(await page.getByRole('definition').allTextContents()).toEqual([
    ...['3', '1 completed, 1 unfinished'],
    ...['1', '33.3% of runs'],
    ...['$3.00', '$1.00 a run'],
    ...['2 min', '3 decisions, 95% within 10 min'],
  ]);

  await page.getByRole('button', { name: /Show table.*Runs/ }).click();
  const rows = page.getByRole('region', { name: 'Runs by day' }).locator('tbody tr');
  const cells = await Promise.all(
    (await rows.all()).map((row) => row.locator('td').allTextContents()),
  );
  expect(cells).toHaveLength(7);
  expect(cells.map((row) => row.join(' ')).filter((row) => row !== '0 0 0 0')).toEqual([
    '1 0 0 1',
    '0 1 0 0',
  ]);
  await expectAccessible(page);

  await desk.run(operator, 'hello');
  await page.reload();
  await page.getByText('1 run had no price').waitFor();
  expect(await stat(page, 'Cost').first().textContent()).toBe('At least $3.00');
});

describe('Bull Board', () => {
  const BOARD = '/admin/queues';
  const ask = (path: string, method = 'GET') =>
    fetch(`${desk.stack.url}${BOARD}/api/queues${path}`, {
      method,
      headers: { authorization: `Bearer ${operator.token}` },
    });
  const listJobs = async (status: string) =>
    (await (await ask(`?activeQueue=runs&status=${status}`)).json()).queues[0].jobs;
  const findJob = (status: string, runId: string) =>
    waitFor(async () => (await listJobs(status)).find(({ data }) => data.runId === runId));
  const toLabel = (runId: string) => ({
    runId,
    organizationId: operator.organizationId,
    agent: 'refunds',
  });
  const start = async (message: string) =>
    (await change(operator, 'startAgentRun', { agentName: 'refunds', message }, 'agentRun { id }'))
      .agentRun.id;

  test('an active job names its run and links to it, with no content', async () => {
    const id = await start('slow');
    try {
      expect((await findJob('active', id)).data).toEqual(toLabel(id));
      const page = await openConsole(desk.stack, operator, {
        path: `${BOARD}/queue/runs?status=active`,
      });
      const link = page.getByRole('link', { name: 'Open the run of refunds' });
      expect(await link.getAttribute('href')).toMatch(new RegExp(`^http.*/runs/${id}$`));
    } finally {
      desk.answerSlowRuns();
    }
    await desk.idle();
  });

  test('a failed run is a failed job with only its code, and retrying the job changes nothing', async () => {
    const { id } = await desk.run(operator, 'fail');
    const readRun = () => desk.stack.sql('SELECT * FROM runs WHERE id = $1', [id]);
    const [run] = await readRun();
    const job = await findJob('failed', id);
    expect([job.data, job.failedReason, job.stacktrace]).toEqual([toLabel(id), run.error_code, []]);

    expect((await ask(`/runs/${job.id}/retry`, 'PUT')).ok).toBe(true);
    const retried = await waitFor(async () =>
      (await listJobs('completed')).find((each) => each.id === job.id),
    );
    expect([retried.data, retried.externalUrl]).toEqual([{}, undefined]);
    expect(await readRun()).toEqual([run]);
  });

  test('a queue paused there shows in the console and in doctor, and its jobs name no run', async () => {
    await ask('/runs/pause', 'PUT');
    const page = await openConsole(desk.stack, operator, { path: '/workers' });
    const notice = page.getByText('The queue runs is paused');
    try {
      await start('hello');
      await notice.waitFor();
      expect((await desk.stack.cli(['doctor'])).stdout).toContain('The queue "runs" is paused.');
      expect((await listJobs('waiting')).map(({ data }) => data)).toEqual([{}]);
    } finally {
      await ask('/runs/resume', 'PUT');
    }
    await notice.waitFor({ state: 'hidden' });
    await desk.idle();
  });
});

test('only an operator sees the workers, and the backlog that grows without them', async () => {
  const owner = await openConsole(desk.stack, await desk.stack.addMember(), { path: '/workers' });
  await owner.getByText('This page is for operators').waitFor();

  const page = await openConsole(desk.stack, operator, { path: '/workers' });
  await page.getByRole('cell', { name: '0 of 7' }).waitFor();
  await expectAccessible(page);

  for (const worker of desk.stack.workers) worker.kill('SIGTERM');
  await page.getByText('No worker is alive').waitFor();
  const start = { organizationId: operator.organizationId, agentName: 'refunds', message: 'hello' };
  await mutate(operator, 'startAgentRun', '__typename', start);
  await page.getByText('Oldest queued').waitFor();
  expect(await stat(page, 'Backlog').first().textContent()).toBe('1');

  const board = page.waitForResponse(/\/admin\/queues\/api\/queues/);
  await page.getByRole('link', { name: 'Open Bull Board' }).click();
  expect((await board).status()).toBe(200);
});
