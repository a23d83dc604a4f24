import { Refusal } from '@holdpoint/core';
import {
  Conversations,
  RunControls,
  RunDecisions,
  RunJournals,
  RunListing,
  RunStarter,
} from '@holdpoint/runs';
import type { Actor } from '@holdpoint/tenancy';
import { Body, Controller, Headers, Param, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Requires } from '../access/requires';
import { Operation } from '../openapi/operation';
import { Receipt } from './responses';
import { toDecision } from './elicitations';
import { parseElicitationId, toPositionId } from './ids';
import { Resolution, SessionInput } from './requests';
import { SessionViews } from './session-views';

/** What moves a session on: messages, interrupts and decisions. */
@Controller('v1/sessions/:id')
export class SessionInputController {
  constructor(
    private readonly views: SessionViews,
    private readonly conversations: Conversations,
    private readonly starter: RunStarter,
    private readonly controls: RunControls,
    private readonly decisions: RunDecisions,
    private readonly listing: RunListing,
    private readonly journals: RunJournals,
  ) {}

  @Post('events')
  @Operation({
    id: 'postEvent',
    summary: 'Send a message, or cancel the turn in progress',
    header: 'Idempotency-Key',
    body: SessionInput,
    status: 202,
    response: Receipt,
  })
  @Requires('agent:run:create')
  async post(
    @Req() { actor }: FastifyRequest,
    @Param('id') id: string,
    @Body() input: SessionInput,
    @Headers('idempotency-key') idempotencyKey?: string,
  ): Promise<Receipt> {
    const { id: conversationId } = await this.views.require(actor, id);
    if (input.type === 'interrupt') {
      await this.interrupt(actor, conversationId, idempotencyKey);
      return { queued: false };
    }
    const message = input.data.content.map(({ text }) => text).join('\n');
    const run = await this.starter.send(actor, { conversationId, message, idempotencyKey });
    return { queued: true, item_id: toPositionId({ runId: run.id, sequence: 0 }) };
  }

  @Post('elicitations/:eid/resolve')
  @Operation({
    id: 'resolveElicitation',
    summary: 'Decide one hold',
    body: Resolution,
    status: 202,
    response: Receipt,
  })
  @Requires('agent:run:approve')
  async resolve(
    @Req() { actor }: FastifyRequest,
    @Param() { id, eid }: { id: string; eid: string },
    @Body() resolution: Resolution,
  ): Promise<Receipt> {
    const { runId, hold } = await this.requireHold(actor, id, eid);
    const decisions = [toDecision(hold, resolution)];
    await this.decisions.submit(actor, runId, { decisions, partial: true });
    return { queued: false };
  }

  private async interrupt(actor: Actor, conversationId: string, key?: string): Promise<void> {
    const runId = await this.conversations.runToInterrupt(actor, conversationId, key);
    try {
      if (runId) await this.controls.cancel(actor, runId);
    } catch (error) {
      // The turn has ended already, which is what the caller wanted.
      if (!(error instanceof Refusal && error.code === 'CONFLICT')) throw error;
    }
  }

  private async requireHold(actor: Actor, sessionId: string, elicitationId: string) {
    const named = parseElicitationId(elicitationId);
    if (named) {
      const runs = await this.listing.find(actor, [named.runId]);
      const ofSession = runs.filter(({ conversationId }) => conversationId === sessionId);
      const [state] = await this.journals.readStates(actor, ofSession);
      const hold = state?.holds.get(named.holdId);
      if (hold) return { runId: named.runId, hold };
    }
    throw new Refusal('NOT_FOUND', 'There is no such elicitation.');
  }
}
