import type { Json } from '@holdpoint/contract';
import type { initGraphQLTada } from 'gql.tada';
// `npm run build` generates this file from apps/api/schema.graphql.
import type { introspection } from './schema.generated';

type Tada = typeof initGraphQLTada<{
  introspection: introspection;
  disableMasking: true;
  scalars: { ID: string; CursorKey: string; Datetime: string; JSON: Json };
}>;

/**
 * Types a document's result and variables from the API's schema. Only the types of gql.tada are
 * used, so that the client need not depend on it: at run time, a document is just its text.
 */
export const gql = ((source: string, fragments: string[] = []) =>
  [source, ...fragments].join('\n')) as unknown as ReturnType<Tada>;

/** `Given`, with `never` for each input field that the schema lacks, at any depth. */
export type Exact<Given, Declared> = Json extends Declared
  ? Given
  : {
      [Key in keyof Given]: Key extends keyof NonNullable<Declared>
        ? Exact<Given[Key], NonNullable<Declared>[Key]>
        : never;
    };

export function toText(document: { definitions: unknown }): string {
  return document as unknown as string;
}
