import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from '@holdpoint/core';
import type { RequestRates } from '@holdpoint/queue';
import type { Actor } from '@holdpoint/tenancy';
import { GraphQLError, parse, specifiedRules, validate, type GraphQLSchema } from 'graphql';
import { makeServer, type Context, type SubscribePayload } from 'graphql-ws';
import { problemOf } from '../errors/problem';
import { depthLimit, formatError, PARSE_OPTIONS } from '../graphql/apollo-options';
import { unlocateIfLong } from '../graphql/documents';
import { refuseCostly } from '../graphql/query-cost';
import { withinLimit } from '../graphql/response-limit';
import { subscribe } from './subscribe';

const MAX_OPERATIONS = 100;

type Params = Record<string, unknown>;
type Connection = Context<Params, IncomingHttpHeaders>;

/** The graphql-ws protocol, under the limits and error codes that hold over HTTP. */
export function socketProtocol(
  schema: () => GraphQLSchema,
  rates: RequestRates,
  authenticate: (headers: IncomingHttpHeaders) => Promise<Actor>,
) {
  const actorOf = (connection: Connection) =>
    authenticate({ ...connection.extra, authorization: authorizationOf(connection) });
  return makeServer<Params, IncomingHttpHeaders>({
    subscribe,
    onConnect: (connection) =>
      actorOf(connection).then(
        () => true,
        // Clients give up on a refused token. An outage is left for the operations to report.
        (error: unknown) => problemOf(error).code === 'UNAVAILABLE',
      ),
    async onSubscribe(connection, _id, payload) {
      try {
        if (Object.keys(connection.subscriptions).length > MAX_OPERATIONS) {
          throw new Refusal(
            'RATE_LIMITED',
            `A socket has at most ${MAX_OPERATIONS} operations at once.`,
          );
        }
        const actor = await actorOf(connection);
        rates.admit(actor.tokenId);
        return prepare(schema(), payload, actor);
      } catch (error) {
        if (error instanceof GraphQLError) return [error];
        return [new GraphQLError('Refused', { originalError: error as Error })];
      }
    },
    onError: (_connection, _id, _payload, errors) => errors.map(formatted),
    onNext: (_connection, _id, _payload, _args, { data, errors }) =>
      withinLimit({ data, errors: errors?.map(formatted) }),
  });
}

function authorizationOf({ connectionParams = {}, extra: headers }: Connection) {
  const { authorization, Authorization, token } = connectionParams;
  const given = authorization ?? Authorization ?? token;
  if (typeof given !== 'string') return headers.authorization;
  return given.includes(' ') ? given : `Bearer ${given}`;
}

function prepare(schema: GraphQLSchema, payload: SubscribePayload, actor: Actor) {
  const document = parse(payload.query, PARSE_OPTIONS);
  unlocateIfLong(document);
  const faults = validate(schema, document, [...specifiedRules, depthLimit]);
  if (faults.length > 0) return faults;
  const operationName = payload.operationName ?? undefined;
  const variables = payload.variables ?? undefined;
  refuseCostly({ schema, query: document, operationName, variables });
  return { schema, document, operationName, variableValues: variables, contextValue: { actor } };
}

function formatted(error: GraphQLError) {
  return formatError(error.toJSON(), error);
}
