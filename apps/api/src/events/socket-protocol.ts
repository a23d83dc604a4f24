import type { IncomingHttpHeaders } from 'node:http';
import { Refusal } from '@holdpoint/core';
import type { Actor } from '@holdpoint/tenancy';
import { GraphQLError, type GraphQLSchema, parse, specifiedRules, validate } from 'graphql';
import { makeServer, type SubscribePayload } from 'graphql-ws';
import type { RequestAuthenticator } from '../access/request-authenticator';
import { toProblem } from '../errors/problem';
import { depthLimit, formatError, PARSE_OPTIONS } from '../graphql/apollo-options';
import { stripLocationsIfLong } from '../graphql/documents';
import { refuseCostly } from '../graphql/query-cost';
import { enforceResponseLimit } from '../graphql/response-limit';
import { subscribe } from './subscribe';

const MAX_OPERATIONS = 100;

/** The graphql-ws protocol, under the limits and error codes that hold over HTTP. */
export function createSocketProtocol(
  schema: () => GraphQLSchema,
  authenticator: RequestAuthenticator,
) {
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
