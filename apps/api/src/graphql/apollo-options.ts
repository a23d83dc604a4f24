import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { maxDepthRule } from '@escape.tech/graphql-armor-max-depth';
import { LIMITS } from '@holdpoint/core';
import { ApolloDriver, type ApolloDriverConfig } from '@nestjs/apollo';
import type { FastifyRequest } from 'fastify';
import { GraphQLError, type GraphQLFormattedError, type ValidationRule } from 'graphql';
import { toProblem } from '../errors/problem';
import { createDocumentStore, createLongDocumentPlugin } from './documents';
import { GRAPHQL_PATH } from './paths';
import { createCostLimitPlugin } from './query-cost';
import type { RequestContext } from './request-loader';
import { stringifyWithinLimit } from './response-limit';

/** Validation takes time quadratic in a document's length. A string counts once, however long. */
export const PARSE_OPTIONS = { maxLexicalTokens: 2000 };

export const depthLimit: ValidationRule = maxDepthRule({
  n: LIMITS.graphqlDepth,
  flattenFragments: true,
  propagateOnRejection: false,
  onReject: [
    (context) => {
      const message = `The operation is deeper than the limit of ${LIMITS.graphqlDepth} levels.`;
      context?.reportError(new GraphQLError(message));
    },
  ],
});

export const apolloOptions: ApolloDriverConfig = {
  driver: ApolloDriver,
  path: GRAPHQL_PATH,
  autoSchemaFile: true,
  context: ({ actor }: FastifyRequest): RequestContext => ({ actor }),
  introspection: true,
  graphiql: false,
  persistedQueries: false,
  // `RequestAuthenticator` refuses a cookie that comes from another site's page.
  csrfPrevention: false,
  parseOptions: PARSE_OPTIONS,
  documentStore: createDocumentStore(),
  executionOptions: { maxCoercionErrors: 5 },
  validationRules: [depthLimit],
  // The cast joins Apollo's CommonJS typings, seen here, to the same ones that Nest sees as ESM.
  plugins: [
    createLongDocumentPlugin(),
    createCostLimitPlugin(),
    // Cache control would wrap every field of every request.
    ApolloServerPluginCacheControlDisabled(),
    ApolloServerPluginSchemaReportingDisabled(),
    ApolloServerPluginUsageReportingDisabled(),
  ] as unknown as ApolloDriverConfig['plugins'],
  stringifyResult: stringifyWithinLimit,
  includeStacktraceInErrorResponses: false,
  autoTransformHttpErrors: false,
  formatError,
};

export function formatError(
  { locations, path }: GraphQLFormattedError,
  error: unknown,
): GraphQLFormattedError {
  const { code, message, details } = toProblem(error);
  return { message, locations, path, extensions: { ...details, code } };
}
