import type { ApolloServerPlugin, GraphQLRequestContextDidResolveOperation } from '@apollo/server';
import { LIMITS } from '@holdpoint/core';
import { DEFAULT_PAGE_SIZE, type PageRequest } from '@holdpoint/database';
import {
  getOperationAST,
  getVariableValues,
  GraphQLError,
  Kind,
  OperationTypeNode,
  type OperationDefinitionNode,
} from 'graphql';
import { type ComplexityEstimator, getComplexity } from 'graphql-query-complexity';

const MAX_COST = 20_000;
const MUTATION_COST = 200;
/** Of a field that sends a statement of its own, which no loader can batch. */
const STATEMENT_COST = 100;
/** Introspection's lists have no page size, so what repeats them is priced as if they were long. */
const INTROSPECTION_COST = { schema: 5000, type: 200, aliasFactor: 200 };

const estimate: ComplexityEstimator = ({ type, field, node, args, childComplexity }) => {
  if (field.name === '__schema') return INTROSPECTION_COST.schema + childComplexity;
  if (field.name === '__type') return INTROSPECTION_COST.type + childComplexity;
  if (node.alias && type.name.startsWith('__')) {
    return INTROSPECTION_COST.aliasFactor * (1 + childComplexity);
  }
  const { complexity } = field.extensions;
  if (typeof complexity === 'number') return complexity + childComplexity;
  if (type.name === 'Mutation') return MUTATION_COST + childComplexity;
  if (!field.args.some(({ name }) => name === 'first')) return 1 + childComplexity;
  const { first, last } = args as PageRequest;
  const rows = Math.min(Math.max(first ?? last ?? DEFAULT_PAGE_SIZE, 1), LIMITS.pageSize);
  return STATEMENT_COST + rows * childComplexity;
};

/** Refuses an operation that would do too much, before any of it runs. Each alias counts. */
export function createCostLimitPlugin(): ApolloServerPlugin {
  // Apollo keeps parsed documents, so a repeated operation is the same object.
  const affordable = new WeakSet<OperationDefinitionNode>();
  const listener = {
    didResolveOperation(request: GraphQLRequestContextDidResolveOperation<object>) {
      const {
        schema,
        document: query,
        operation,
        request: { variables },
      } = request;
      if (operation?.operation === OperationTypeNode.SUBSCRIPTION) {
        throw createBadRequestError(
          'A subscription needs a WebSocket on this path, with the graphql-ws protocol.',
        );
      }
      if (operation && !affordable.has(operation)) {
        refuseCostly({ schema, query, operationName: operation.name?.value, variables });
        if (!canCostVary(operation)) affordable.add(operation);
      }
      return Promise.resolve();
    },
  };
  return { requestDidStart: () => Promise.resolve(listener) };
}

type Operation = Omit<Parameters<typeof getComplexity>[0], 'estimators'>;

export function refuseCostly(operation: Operation): void {
  const cost = computeCost(operation);
  if (cost > MAX_COST) {
    throw createBadRequestError(
      `The operation costs ${cost}, and the limit is ${MAX_COST}. Ask for less.`,
    );
  }
}

function computeCost(operation: Operation): number {
  try {
    checkVariables(operation);
    return getComplexity({ ...operation, estimators: [estimate] });
  } catch (error) {
    throw error instanceof GraphQLError ? createBadRequestError(error.message) : error;
  }
}

/** The library would describe every fault, and each description can quote the whole value. */
function checkVariables({ schema, query, operationName, variables = {} }: Operation): void {
  const definitions = getOperationAST(query, operationName)?.variableDefinitions ?? [];
  const [fault] = getVariableValues(schema, definitions, variables, { maxErrors: 1 }).errors ?? [];
  if (fault) throw fault;
}

/** Only a page size, `@skip` and `@include` move the cost, and they take an Int or a Boolean. */
function canCostVary({ variableDefinitions = [] }: OperationDefinitionNode): boolean {
  return variableDefinitions.some(({ type }) => {
    const inner = type.kind === Kind.NON_NULL_TYPE ? type.type : type;
    return inner.kind === Kind.NAMED_TYPE && ['Int', 'Boolean'].includes(inner.name.value);
  });
}

function createBadRequestError(message: string): GraphQLError {
  return new GraphQLError(message, { extensions: { http: { status: 400 } } });
}
