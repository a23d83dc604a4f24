import type { Member } from '../support/stack';
import { type Api, mutation } from './api';
import type { Vote } from './checker/evidence';
import type { Order } from './orders';
import { REFUND_ASKED, type Shop } from './shop';

export const HOLD = 'toolCallId kind toolName arguments result approvedBy { email }';

export interface Hold {
  toolCallId: string;
  kind: string;
  toolName: string;
  arguments: { amount?: number };
  result: unknown;
  approvedBy: { email: string }[];
}

interface Decision {
  approved: boolean;
  arguments?: object;
  result?: object;
}

const DECIDE = mutation('submitAgentRunApproval', 'SubmitAgentRunApprovalInput');

/** Two members of finance, who write down each vote that they send. */
export function approversOf(api: Api, shop: Shop, members: Member[], votes: Vote[]) {
  function decisionsOn(order: Order, hold: Hold): Decision[] {
    if (hold.kind === 'IN_DOUBT') {
      if (order.doubt === 'leave') return [{ approved: false }];
      const hasHappened = shop.hasReceived(order, hold.toolName);
      return [{ approved: true, result: hasHappened ? { done: hold.toolName } : undefined }];
    }
    if (order.verdict === 'race') return [{ approved: true }, { approved: false }];
    const isEdit = order.verdict === 'edit' && hold.arguments.amount === REFUND_ASKED;
    const edit = isEdit ? { ...hold.arguments, amount: REFUND_ASKED / 2 } : undefined;
    return [{ approved: order.verdict !== 'deny', arguments: edit }];
  }

  async function cast(order: Order, agentRunId: string, hold: Hold, by: Member, made: Decision) {
    const { toolCallId, kind, toolName: tool } = hold;
    const vote: Vote = {
      ...{ order: order.id, tool, holdId: toolCallId, kind, by: by.email, sentAt: Date.now() },
      approved: made.approved,
      arguments: made.arguments ?? hold.arguments,
      hasResult: Boolean(made.result ?? hold.result),
      answer: 'unknown',
    };
    votes.push(vote);
    const input = { agentRunId, decisions: [{ toolCallId, ...made }], partial: true };
    vote.answer = (await api.send(by, DECIDE, { input })).kind;
  }

  return async function decide(order: Order, runId: string, hold: Hold) {
    const free = members.filter(
      (member) => !hold.approvedBy.some((by) => by.email === member.email),
    );
    const decisions = decisionsOn(order, hold).slice(0, free.length);
    await Promise.all(
      decisions.map((decision, index) => cast(order, runId, hold, free[index] as Member, decision)),
    );
  };
}
