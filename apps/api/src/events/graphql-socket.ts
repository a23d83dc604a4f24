import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { findExceededLimit, LIMITS, Refusal } from '@holdpoint/core';
import type { Actor } from '@holdpoint/tenancy';
import type { GraphQLSchemaHost } from '@nestjs/graphql';
import type { FastifyInstance } from 'fastify';
import { GraphQLError, type GraphQLSchema, parse, specifiedRules, validate } from 'graphql';
import {
  CloseCode,
  handleProtocols,
  type Server,
  makeServer,
  type SubscribePayload,
} from 'graphql-ws';
import { type WebSocket, WebSocketServer } from 'ws';
import type { RequestAuthenticator } from '../access/request-authenticator';
import { NO_SUCH_ROUTE, toProblem } from '../errors/problem';
import { depthLimit, formatError, PARSE_OPTIONS } from '../graphql/apollo-options';
import { stripLocationsIfLong } from '../graphql/documents';
import { GRAPHQL_PATH, toCanonicalUrl } from '../graphql/paths';
import { refuseCostly } from '../graphql/query-cost';
import { enforceResponseLimit } from '../graphql/response-limit';
import { STALL_MS } from './sse';
import { subscribe } from './subscribe';

const GOING_AWAY = 1001;
const GOODBYE_MS = 1000;
/** A client that asks for more with this much unread is dropped. */
const UNREAD_BYTES = 16 * 1024 * 1024;

const MAX_OPERATIONS = 100;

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

/** The graphql-ws protocol, under the limits and error codes that hold over HTTP. */
function createSocketProtocol(schema: () => GraphQLSchema, authenticator: RequestAuthenticator) {
  return makeServer<Record<string, unknown>, IncomingHttpHeaders>({
    subscribe,
    onConnect: (connection) =>
      authenticator.identifySocket(connection).then(
        () => true,
        // Clients give up on a refused token. An outage is left for the operations to report.
        (error: unknown) => toProblem(error).code === 'UNAVAILABLE',
      ),
    async onSubscribe(connection, _id, payload) {
      try {
        if (Object.keys(connection.subscriptions).length > MAX_OPERATIONS) {
          throw new Refusal(
            'RATE_LIMITED',
            `A socket has at most ${MAX_OPERATIONS} operations at once.`,
          );
        }
        const actor = await authenticator.authenticateOperation(connection);
        return prepare(schema(), payload, actor);
      } catch (error) {
        if (error instanceof GraphQLError) return [error];
        return [new GraphQLError('Refused', { originalError: error as Error })];
      }
    },
    onError: (_connection, _id, _payload, errors) => errors.map(formatSocketError),
    onNext: (_connection, _id, _payload, _args, { data, errors }) =>
      enforceResponseLimit({ data, errors: errors?.map(formatSocketError) }),
  });
}

function prepare(schema: GraphQLSchema, payload: SubscribePayload, actor: Actor) {
  const document = parse(payload.query, PARSE_OPTIONS);
  stripLocationsIfLong(document);
  const faults = validate(schema, document, [...specifiedRules, depthLimit]);
  if (faults.length > 0) return faults;
  const operationName = payload.operationName ?? undefined;
  const variables = payload.variables ?? undefined;
  refuseCostly({ schema, query: document, operationName, variables });
  return { schema, document, operationName, variableValues: variables, contextValue: { actor } };
}

function formatSocketError(error: GraphQLError) {
  return formatError(error.toJSON(), error);
}
