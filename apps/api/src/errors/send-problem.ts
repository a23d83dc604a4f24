import { type ArgumentsHost, Catch, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { GRAPHQL_PATH } from '../graphql/paths';
import { toProblem } from './problem';

/** Refuses a whole request, in the shape that the route's clients read. */
export function sendProblem(reply: FastifyReply, error: unknown): FastifyReply {
  const { url, config, bodyLimit } = reply.request.routeOptions;
  const { code, status, message, details } = toProblem(error, bodyLimit);
  const scheme = config.acceptsBasic ? 'Basic' : 'Bearer';
  if (code === 'UNAUTHENTICATED') reply.header('www-authenticate', `${scheme} realm="Holdpoint"`);
  if (code === 'RATE_LIMITED') reply.header('retry-after', details?.retryAfterSeconds ?? 1);
  // Closing on a client that is still sending shows it a broken pipe in place of this answer.
  if (status === 413) reply.removeHeader('connection');
  const body =
    url === GRAPHQL_PATH
      ? { errors: [{ message, extensions: { code } }] }
      : { error: { code, message } };
  return reply.status(status).send(body);
}

@Catch()
export class ProblemFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    // A resolver's error goes on to Apollo, which formats it along with those of other fields.
    if (host.getType() !== 'http') throw error;
    sendProblem(host.switchToHttp().getResponse<FastifyReply>(), error);
  }
}
