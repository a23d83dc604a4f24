import { setTimeout as sleep } from 'node:timers/promises';
import type { Member } from '../support/stack';
import { type Api, mutation, PAUSE_MS } from './api';
import { approversOf, HOLD } from './approvers';
import type { Start, Told } from './checker/evidence';
import { type Order, orderOf } from './orders';
import { type Shop, toolsFor } from './shop';

const START = mutation('startAgentRun', 'StartAgentRunInput');
const SEND = mutation('sendMessage', 'SendMessageInput');
const CANCEL = mutation('cancelAgentRun', 'AgentRunInput');
const RETRY = mutation('retryAgentRun', 'RetryAgentRunInput');
const READ = `query ($id: ID!) {
  node(id: $id) { ... on AgentRun { status text errorCode pendingApprovals { ${HOLD} } } }
}`;

interface Cast {
  requester: Member;
  approvers: Member[];
}

/** Clients that see each order through to its end, and write down what the API told them. */
export function customersOf(api: Api, shop: Shop, { requester, approvers }: Cast) {
  const told: Told = { starts: [], votes: [], endings: [] };
  const decide = approversOf(api, shop, approvers, told.votes);

  async function begin(order: Order, query: string, more: object, patience: AbortSignal) {
    shop.expect(order);
    const input = { message: order.id, idempotencyKey: order.id, ...more };
    const run = (await api.insist(requester, query, { input }, patience))?.agentRun;
    if (!run) return void api.surprises.push(`${order.id} could not be started`);
    const start: Start = { order: order.id, runId: run.id, tools: toolsFor(order), changes: [] };
    told.starts.push(start);
    return { ...start, conversationId: run.conversationId };
  }

  async function follow(order: Order, { runId: id, changes }: Start, patience: AbortSignal) {
    const change = async (type: string, query: string) => {
      const { kind } = await api.send(requester, query, { input: { agentRunId: id } });
      changes.push({ type, answer: kind });
    };
    for (let run; (run = await api.insist(requester, READ, { id }, patience));) {
      const { status, text, errorCode, pendingApprovals } = run;
      // Only a conversation's latest run can be retried.
      const retries = order.customer !== 'writes again' && errorCode !== 'record_altered';
      if (status === 'FAILED' && retries) await change('retried', RETRY);
      else if (['COMPLETED', 'CANCELLED', 'FAILED'].includes(status)) {
        return void told.endings.push({ runId: id, status, text, errorCode });
      } else if (order.customer === 'cancels' && shop.hasReceived(order, 'mail')) {
        await change('cancelled', CANCEL);
      } else {
        for (const hold of pendingApprovals) await decide(order, id, hold);
      }
      await sleep(PAUSE_MS);
    }
  }

  async function serve(order: Order, patience: AbortSignal) {
    const { organizationId } = requester;
    const run = await begin(order, START, { organizationId, agentName: 'clerk' }, patience);
    if (!run) return;
    const next = order.customer === 'writes again' && orderOf(`${order.id}-again`);
    const waiting =
      next && (await begin(next, SEND, { conversationId: run.conversationId }, patience));
    await follow(order, run, patience);
    if (next && waiting) await follow(next, waiting, patience);
  }

  return { told, serve };
}
