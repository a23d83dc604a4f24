export const GRAPHQL_PATH = '/graphql';
const SECOND_PATH = /^\/api\/console\/v1\/graphql(?=\?|$)/;

/** Both paths lead to one route, so they cannot differ in guards or limits. */
export function toCanonicalUrl(url: string): string {
  return url.replace(SECOND_PATH, GRAPHQL_PATH);
}
