import { apiCompare } from 'api-smart-diff';
import { buildSchema, findBreakingChanges } from 'graphql';

export function breakingGraphqlChanges(before: string, after: string): string[] {
  return findBreakingChanges(buildSchema(before), buildSchema(after)).map(
    ({ description }) => description,
  );
}

export function breakingOpenApiChanges(before: object, after: object): string[] {
  return apiCompare(before, after)
    .diffs.filter(({ type }) => type === 'breaking' || type === 'unclassified')
    .map(({ action, path }) => `${action} ${path.join(' ')}`);
}
