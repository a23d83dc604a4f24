import { initGraphQLTada } from 'gql.tada';
import type { introspection } from '../../../../libs/client/src/schema.generated';

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/** Parses a document, and types its result and variables from the API's schema. */
export const graphql = initGraphQLTada<{
  introspection: introspection;
  disableMasking: true;
  scalars: { ID: string; CursorKey: string; Datetime: string; JSON: unknown };
}>();

export type { ResultOf, TadaDocumentNode as Operation, VariablesOf } from 'gql.tada';
