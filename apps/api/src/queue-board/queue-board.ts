import { createBullBoard } from '@bull-board/api';
import { FastifyAdapter } from '@bull-board/fastify';
import type { RunQueue, WebhookQueue } from '@holdpoint/queue';
import type { FastifyInstance } from 'fastify';
import { toProblem } from '../errors/problem';

const BOARD_PATH = '/admin/queues';

/** The page would ask another host for its fonts. */
const REMOTE_LINK = /<link href="https:[^>]+>/g;

const CONTENT_POLICY = [
  "default-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  // In another site's frame, an operator could be led to click its buttons.
  "frame-ancestors 'none'",
].join('; ');

/** Bull Board shows the jobs of every organization, so all of its routes are for operators. */
export function mountQueueBoard(
  fastify: FastifyInstance,
  queues: (RunQueue | WebhookQueue)[],
): void {
  const board = new FastifyAdapter().setBasePath(BOARD_PATH);
  createBullBoard({
    queues: queues.map((queue) => queue.createBoardAdapter()),
    serverAdapter: board,
  });
  // Its own handler answers with the stack trace.
  board.setErrorHandler((error) => {
    const { code, status, message } = toProblem(error);
    return { status: status as 500, body: { error: code, message } };
  });

  void fastify.register((scope, _options, done) => {
    scope.addHook('onRoute', (route) => {
      route.config = { ...route.config, access: 'queue:manage', acceptsBasic: true };
    });
    scope.addHook('onRequest', (_request, reply, next) => {
      reply.header('content-security-policy', CONTENT_POLICY);
      next();
    });
    scope.addHook('onSend', (_request, reply, payload, next) => {
      const isPage = String(reply.getHeader('content-type')).startsWith('text/html');
      next(
        null,
        isPage && typeof payload === 'string' ? payload.replace(REMOTE_LINK, '') : payload,
      );
    });
    void scope.register(board.registerPlugin(), { prefix: BOARD_PATH });
    done();
  });
}
