import { pipeline } from 'node:stream/promises';
import type { FastifyReply } from 'fastify';
import { problemOf } from '../errors/problem';
import { STALL_MS } from '../events/sse';

/** Reads on only when the client has room. A failure cuts the response off, so it never looks whole. */
export async function sendLines(reply: FastifyReply, lines: AsyncIterable<string>): Promise<void> {
  const response = reply.hijack().raw;
  response.writeHead(200, {
    'content-type': 'application/jsonl; charset=utf-8',
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  });
  if (reply.request.method === 'HEAD') return void response.end();
  response.setTimeout(STALL_MS, () => response.destroy());
  await pipeline(logFailureOf(lines), response).catch(() => response.destroy());
}

/** A client that leaves is no failure, and does not pass through here. */
async function* logFailureOf(lines: AsyncIterable<string>): AsyncGenerator<string> {
  try {
    yield* lines;
  } catch (error) {
    throw new Error(problemOf(error).message, { cause: error });
  }
}
