import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { findExceededLimit, LIMITS, Refusal } from '@holdpoint/core';
import type { GraphQLSchemaHost } from '@nestjs/graphql';
import type { FastifyInstance } from 'fastify';
import { CloseCode, handleProtocols, type Server } from 'graphql-ws';
import { type WebSocket, WebSocketServer } from 'ws';
import type { RequestAuthenticator } from '../access/request-authenticator';
import { NO_SUCH_ROUTE, toProblem } from '../errors/problem';
import { GRAPHQL_PATH, toCanonicalUrl } from '../graphql/paths';
import { createSocketProtocol } from './socket-protocol';
import { STALL_MS } from './sse';

const GOING_AWAY = 1001;
const GOODBYE_MS = 1000;
/** A client that asks for more with this much unread is dropped. */
const UNREAD_BYTES = 16 * 1024 * 1024;

/** Serves GraphQL over WebSocket, on both of its paths. */
export function mountGraphqlSocket(
  fastify: FastifyInstance,
  host: GraphQLSchemaHost,
  authenticator: RequestAuthenticator,
): void {
  const protocol = createSocketProtocol(() => host.schema, authenticator);
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: LIMITS.requestBytes,
    handleProtocols,
  });

  fastify.server.on('upgrade', (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    const { url = '', headers } = request;
    if (headers.upgrade?.toLowerCase() !== 'websocket') {
      declineUpgrade(fastify, request, stream, head);
      return;
    }
    try {
      authenticator.checkSite(headers);
      if (toCanonicalUrl(url).split('?')[0] !== GRAPHQL_PATH) {
        throw new Refusal('NOT_FOUND', NO_SUCH_ROUTE);
      }
      sockets.handleUpgrade(request, stream, head, (socket) => serve(protocol, socket, headers));
    } catch (error) {
      const answer = `HTTP/1.1 ${toProblem(error).status} Refused\r\nConnection: close\r\n\r\n`;
      stream.on('error', () => undefined).end(answer, () => stream.destroy());
    }
  });

  fastify.addHook('preClose', (done) => {
    sockets.close();
    for (const socket of sockets.clients) {
      socket.close(GOING_AWAY, 'The server is stopping.');
      setTimeout(() => socket.terminate(), GOODBYE_MS).unref();
    }
    done();
  });
}

/**
 * Some clients offer HTTP/2 on every request, and Node hands each offer to the upgrade listener.
 * The request goes back to the HTTP server without it.
 */
function declineUpgrade(
  { server }: FastifyInstance,
  { method = 'GET', url = '/', httpVersion, headersDistinct }: IncomingMessage,
  stream: Duplex,
  head: Buffer,
): void {
  const lines = Object.entries(headersDistinct)
    .filter(([name]) => name !== 'upgrade')
    .flatMap(([name, values = []]) => values.map((value) => `${name}: ${value}\r\n`));
  const start = `${method} ${url} HTTP/${httpVersion}\r\n${lines.join('')}\r\n`;
  stream.unshift(Buffer.concat([Buffer.from(start, 'latin1'), head]));
  server.emit('connection', stream);
}

function serve(
  protocol: Server<IncomingHttpHeaders>,
  socket: WebSocket,
  headers: IncomingHttpHeaders,
): void {
  let hasAnswered = true;
  const pings = setInterval(() => {
    if (!hasAnswered) {
      socket.terminate();
      return;
    }
    hasAnswered = false;
    socket.ping();
  }, STALL_MS / 2);
  const fail = (error: unknown) =>
    socket.close(CloseCode.InternalServerError, toProblem(error).code);
  const closed = protocol.opened(
    {
      protocol: socket.protocol,
      // The next event is read only once this one has left, so a slow reader piles up nothing.
      send: (data) => new Promise((resolve) => socket.send(data, () => resolve())),
      close: (code, reason) => socket.close(code, reason),
      onMessage(handle) {
        socket.on('message', (data: Buffer) => {
          const text = data.toString();
          const excess = findExceededLimit(text);
          if (excess) socket.close(CloseCode.BadRequest, `The message ${excess}.`);
          else if (socket.bufferedAmount > UNREAD_BYTES) socket.terminate();
          else handle(text).catch(fail);
        });
      },
    },
    headers,
  );
  socket
    .on('pong', () => (hasAnswered = true))
    // The library closes a socket that breaks the protocol, with a code that says why.
    .on('error', () => undefined)
    .once('close', (code, reason) => {
      clearInterval(pings);
      closed(code, reason.toString()).catch(fail);
    });
}
