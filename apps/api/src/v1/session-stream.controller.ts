import { isFinished, Refusal } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import { Conversations, RunFeed } from '@holdpoint/runs';
import type { Actor } from '@holdpoint/tenancy';
import { Controller, Get, Headers, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Requires } from '../access/requires';
import { parseRequest } from '../errors/parse-request';
import { sendEventStream, type ServerSentEvent } from '../events/sse';
import { Operation } from '../openapi/operation';
import { parsePlaceId, toPositionId } from './ids';
import { StreamQuery } from './requests';
import { SessionViews } from './session-views';
import { type SessionEvent, createStatusEvent, TurnTranslator } from './turn-translator';

/** How far a reader has been told. */
interface Position {
  turn: number;
  sequence: number;
  /** Whether the turn has more to tell, now that its run stands like this. */
  hasMore: (run: RunEntity) => boolean;
}

@Controller('v1/sessions/:id')
export class SessionStreamController {
  constructor(
    private readonly views: SessionViews,
    private readonly conversations: Conversations,
    private readonly feed: RunFeed,
  ) {}

  @Get('stream')
  @Operation({
    id: 'streamSession',
    summary: 'The turn in progress from its start, and every later turn',
    header: 'Last-Event-ID',
    query: StreamQuery,
    response: 'stream',
  })
  @Requires('agent:run:get')
  async stream(
    @Res() reply: FastifyReply,
    @Param('id') id: string,
    @Headers('last-event-id') lastEventId = '',
  ): Promise<void> {
    const { actor, query } = reply.request;
    const after = lastEventId === '' ? parseRequest(StreamQuery, query).after : lastEventId;
    const session = await this.views.require(actor, id);
    const runs = await this.conversations.listRuns(actor, session.id);
    const start =
      after === undefined
        ? await this.getCurrentPosition(actor, runs)
        : resolvePosition(after, runs);
    await sendEventStream(reply, (signal) => this.streamFrames(actor, session.id, start, signal));
  }

  /** A turn that has ended is left out: a client would take its end for that of the one it posts. */
  private async getCurrentPosition(actor: Actor, runs: RunEntity[]): Promise<Position> {
    const run = runs.find(({ status }) => !isFinished(status)) ?? runs.at(-1);
    const turn = run?.turn ?? 0;
    if (run?.status !== 'FAILED') {
      return { turn, sequence: 0, hasMore: () => run !== undefined && !isFinished(run.status) };
    }
    const [events = []] = await this.feed.readPages(actor, [run], { after: 0, first: Infinity });
    return getPositionAfterFailure(run, events.length);
  }

  private async *streamFrames(reader: Actor, id: string, start: Position, signal: AbortSignal) {
    // Clients wait for a first event before they post. Their place is already fixed.
    yield toFrame({ type: 'session.heartbeat', server_time: new Date().toISOString() });
    let position = start;
    for await (const actor of this.feed.watchConversation(reader, id, signal)) {
      const since = position;
      let runs = await this.conversations.listRuns(actor, id);
      for (let run = findNextRun(runs, position); run; run = findNextRun(runs, position)) {
        position = yield* this.tell(actor, run, position, signal);
        if (signal.aborted) return;
        runs = await this.conversations.listRuns(actor, id);
      }
      const last = runs.findLast(({ isWaiting }) => !isWaiting);
      if (last && position !== since) yield toFrame(toIdleStatusEvent(last));
    }
  }

  private async *tell(
    actor: Actor,
    run: RunEntity,
    from: Position,
    signal: AbortSignal,
  ): AsyncGenerator<ServerSentEvent, Position> {
    const translator = new TurnTranslator(run);
    const told = run.turn === from.turn ? from.sequence : 0;
    let sequence = 0;
    let hasFailed = false;
    for await (const event of this.feed.follow(actor, run.id, { signal })) {
      const events = translator.push(event);
      ({ sequence } = event);
      hasFailed ||= event.type === 'response_failed';
      if (sequence <= told) continue;
      // Only the last has an id, so a reader that is cut off among them resumes before them all.
      const id = toPositionId({ runId: run.id, sequence });
      yield* events.map((each) => toFrame(each, each === events.at(-1) ? id : undefined));
    }
    if (hasFailed) return getPositionAfterFailure(run, sequence);
    return { turn: run.turn ?? 0, sequence, hasMore: () => false };
  }
}

function resolvePosition(id: string, runs: RunEntity[]): Position {
  const place = parsePlaceId(id);
  const turn = runs.find((run) => run.id === place?.runId)?.turn;
  if (!place || !turn) {
    throw new Refusal('INVALID', 'after or Last-Event-ID names no place in this session.');
  }
  return { turn, sequence: place.sequence, hasMore: () => true };
}

/** A failed run goes on if somebody retries it. */
function getPositionAfterFailure({ turn, headNumber }: RunEntity, sequence: number): Position {
  return { turn: turn ?? 0, sequence, hasMore: (run) => run.headNumber > headNumber };
}

function findNextRun(runs: RunEntity[], { turn, hasMore }: Position): RunEntity | undefined {
  return runs.find((run) => (run.turn === turn ? hasMore(run) : (run.turn ?? 0) > turn));
}

function toIdleStatusEvent(run: RunEntity): SessionEvent {
  const error = { code: run.errorCode, message: run.errorMessage };
  return run.status === 'FAILED'
    ? createStatusEvent(run, 'failed', { error })
    : createStatusEvent(run, 'idle');
}

function toFrame(data: SessionEvent, id?: string): ServerSentEvent {
  return { id, event: data.type, data };
}
