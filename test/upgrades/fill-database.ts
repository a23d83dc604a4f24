import { change, dataOf, mutate } from '../e2e/api/desk';
import { runsOf } from '../support/runs';
import type { Member, Stack } from '../support/stack';
import { waitFor } from '../support/wait-for';
import { type Shop, SHOP_TOKEN } from './shop';

type Runs = ReturnType<typeof runsOf>;

/** Leaves runs in every status, and no living worker. Each run's message says what became of it. */
export async function fillDatabase(stack: Stack, shop: Shop) {
  const requester = await stack.addMember({ email: 'requester@example.com' });
  const approver = await stack.addMember({ email: 'approver@example.com' });
  const webhook = await furnish(requester, shop);
  const runs = runsOf(requester);
  const ids = {
    ...(await finishedRuns(stack, requester)),
    ...(await restingRuns(runs)),
    ...(await interruptedRuns(stack, runs, shop)),
  };
  return { requester, approver, webhook, ids };
}

async function furnish(owner: Member, shop: Shop) {
  await change(owner, 'setSecret', {
    name: 'SHOP_TOKEN',
    scope: 'ORGANIZATION',
    value: SHOP_TOKEN,
  });
  await change(owner, 'setOrganizationRules', {
    rules: [{ tools: 'pay', when: 'args.input == "forbidden"', action: 'deny' }],
  });
  const plan = { name: 'Yearly', agentName: 'direct', message: 'scheduled', cron: '@yearly' };
  const { schedule } = await change(owner, 'createSchedule', plan, 'schedule { id }');
  dataOf(await mutate(owner, 'pauseSchedule', '__typename', { scheduleId: schedule.id }));
  const hook = { url: shop.webhookUrl, events: ['RUN_COMPLETED'] };
  const { webhook, secret } = await change(owner, 'createWebhook', hook, 'secret webhook { id }');
  return { id: webhook.id, secret };
}

async function reach(runs: Runs, agent: string, message: string, status: string) {
  return runs.until((await runs.start(agent, message)).id, status);
}

async function finishedRuns(stack: Stack, owner: Member) {
  const runs = runsOf(owner);
  const completed = await reach(runs, 'guarded', 'completed', 'AWAITING_APPROVAL');
  await runs.approve(completed);
  await runs.until(completed.id, 'COMPLETED');

  const cancelled = await reach(runs, 'guarded', 'cancelled', 'AWAITING_APPROVAL');
  await runs.cancel(cancelled.id);

  const erased = await reach(runs, 'direct', 'erased', 'COMPLETED');
  await waitFor(
    async () =>
      (await stack.sql(`SELECT FROM webhook_deliveries WHERE status = 'DELIVERED'`)).length === 2,
  );
  await change(owner, 'eraseAgentRuns', { filter: { conversationId: erased.conversationId } });
  await waitFor(async () => (await stack.sql('SELECT FROM runs WHERE erased_at IS NOT NULL'))[0]);

  const failed = await reach(runs, 'direct', 'failed', 'FAILED');
  return { completed: completed.id, cancelled: cancelled.id, erased: erased.id, failed: failed.id };
}

async function restingRuns(runs: Runs) {
  const halfApproved = await reach(runs, 'quorum', 'halfApproved', 'AWAITING_APPROVAL');
  await runs.approve(halfApproved);
  return {
    halfApproved: halfApproved.id,
    nextTurn: (await runs.send(halfApproved.conversationId, 'nextTurn')).id,
    delegated: (await reach(runs, 'parent', 'delegated', 'AWAITING_APPROVAL')).id,
    overBudget: (await reach(runs, 'thrifty', 'overBudget', 'SUSPENDED')).id,
  };
}

async function interruptedRuns(stack: Stack, runs: Runs, shop: Shop) {
  const approved = await reach(runs, 'guarded', 'approved', 'AWAITING_APPROVAL');
  const sending = await runs.start('direct', 'sending');
  const streaming = await runs.start('direct', 'streaming');
  await waitFor(async () => shop.keys('sending').length > 0 && (await runs.get(streaming.id)).text);

  for (const worker of stack.workers) worker.kill('SIGKILL');
  await waitFor(() => stack.workers.length === 0);
  await runs.approve(approved);
  const queued = await runs.start('direct', 'queued');
  return { approved: approved.id, sending: sending.id, streaming: streaming.id, queued: queued.id };
}
