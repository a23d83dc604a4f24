import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { toProblem } from '../errors/problem';
import { stringifyInChunks } from './json-pieces';

const KEEP_ALIVE_MS = 15_000;
/** A reader that takes nothing for this long is dropped. It can resume. */
export const STALL_MS = 60_000;

export interface ServerSentEvent {
  id?: string | number;
  event?: string;
  /** Sent as JSON, which has no line breaks. */
  data: unknown;
}

/** What a protocol on top of SSE adds to its events. */
export interface Dialect {
  headers?: Record<string, string>;
  failure: (problem: { code: string; message: string }) => ServerSentEvent;
  ending?: string;
}

const PLAIN: Dialect = { failure: (error) => ({ event: 'error', data: { error } }) };

declare module 'fastify' {
  interface FastifyInstance {
    eventStreams: Set<AbortController>;
  }
}

/** A server waits for its open responses before it closes, and a stream may never end by itself. */
export function endEventStreamsOnClose(fastify: FastifyInstance): void {
  fastify.decorate('eventStreams', new Set<AbortController>());
  fastify.addHook('preClose', (done) => {
    for (const stream of fastify.eventStreams) stream.abort();
    done();
  });
}

/**
 * Answers 200 at once, so refuse a request before calling this. A later failure becomes a last
 * event, `error`. The next event is asked for only when the reader has room for it.
 */
export async function sendEventStream(
  reply: FastifyReply,
  open: (signal: AbortSignal) => AsyncIterable<ServerSentEvent>,
  dialect = PLAIN,
): Promise<void> {
  const response = reply.hijack().raw;
  if (response.destroyed) return;
  response.writeHead(200, {
    'content-type': 'text/event-stream; charset=utf-8',
    'cache-control': 'no-cache, no-transform',
    'x-accel-buffering': 'no',
    ...dialect.headers,
  });
  if (reply.request.method === 'HEAD') return void response.end();
  response.flushHeaders();

  const ended = new AbortController();
  const { signal } = ended;
  response.once('close', () => ended.abort());
  reply.server.eventStreams.add(ended);
  const keepAlive = setInterval(() => {
    if (!response.writableNeedDrain) response.write(': keep-alive\n\n');
  }, KEEP_ALIVE_MS);
  try {
    for await (const event of open(signal)) {
      for (const piece of formatFrame(event)) {
        if (!response.write(piece)) await waitForDrain(response, signal);
      }
    }
  } catch (error) {
    if (!signal.aborted) {
      const { code, message } = toProblem(error);
      response.write([...formatFrame(dialect.failure({ code, message }))].join(''));
    }
  } finally {
    clearInterval(keepAlive);
    reply.server.eventStreams.delete(ended);
    // Cut off rather than ended, so that no client takes a shutdown for the end of its run.
    if (signal.aborted) response.destroy();
    else response.setTimeout(STALL_MS, () => response.destroy()).end(dialect.ending);
    ended.abort();
  }
}

function formatFrame({ id, event, data }: ServerSentEvent): Iterable<string> {
  const idLine = id === undefined ? '' : `id: ${id}\n`;
  const eventLine = event === undefined ? '' : `event: ${event}\n`;
  return stringifyInChunks(data, `${idLine}${eventLine}data: `, '\n\n');
}

async function waitForDrain(response: ServerResponse, signal: AbortSignal): Promise<void> {
  const stalled = setTimeout(() => response.destroy(), STALL_MS);
  await once(response, 'drain', { signal }).finally(() => clearTimeout(stalled));
}
