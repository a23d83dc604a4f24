import type { RunEvent as WireEvent } from '@holdpoint/contract';
import { Refusal, type RunEvent } from '@holdpoint/core';
import { RunFeed } from '@holdpoint/runs';
import { Controller, Get, Headers, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Requires } from '../access/requires';
import { Operation } from '../openapi/operation';
import { sendEventStream } from './sse';

@Controller('v1/runs')
export class RunEventsController {
  constructor(private readonly feed: RunFeed) {}

  @Get(':id/events')
  @Operation({
    id: 'streamRunEvents',
    summary: "A run's own events, until it has finished",
    header: 'Last-Event-ID',
    query: z.object({ after: z.int().min(0).optional().describe("An event's sequence number.") }),
    response: 'stream',
  })
  @Requires('agent:run:get')
  async events(
    @Res() reply: FastifyReply,
    @Param('id') id: string,
    @Headers('last-event-id') lastEventId: unknown,
    @Query('after') after: unknown,
  ): Promise<void> {
    const { actor } = reply.request;
    // The header wins, because an EventSource reconnects to the URL that it began with.
    const sequence = parseSequence('Last-Event-ID', lastEventId) ?? parseSequence('after', after);
    const run = await this.feed.find(actor, id);
    await sendEventStream(reply, (signal) =>
      toFrames(this.feed.follow(actor, run.id, { after: sequence, signal })),
    );
  }
}

async function* toFrames(events: AsyncIterable<RunEvent>) {
  for await (const event of events) {
    yield { id: event.sequence, event: event.type, data: toWireEvent(event) };
  }
}

function parseSequence(name: string, text: unknown): number | undefined {
  if (text === undefined || text === '') return undefined;
  if (typeof text === 'string' && /^\d{1,10}$/.test(text)) return Number(text);
  throw new Refusal('INVALID', `${name} must be an event's sequence number, or 0 for all events.`);
}

/** An event as GraphQL would give it with every field selected: what is absent is null. */
function toWireEvent({ toolCall: call, ...event }: RunEvent): WireEvent {
  const toolCall = call && {
    ...call,
    result: call.result ?? null,
    error: call.error ? { code: call.error.code, message: call.error.message } : null,
    durationMs: call.durationMs ?? null,
    workspaceLabel: call.workspaceLabel ?? null,
  };
  return { ...event, createdAt: event.createdAt.toISOString(), toolCall };
}
