import { breakingGraphqlChanges, breakingOpenApiChanges } from './breaking-changes';
import { recordedReleases } from './release';

const [{ read }] = recordedReleases();

test('a removed GraphQL field breaks clients, and an added one does not', () => {
  const before = read('schema.graphql');
  const after = before.replace('type AgentRun implements Node {', '$& added: Int');
  expect(breakingGraphqlChanges(before, after)).toEqual([]);
  expect(breakingGraphqlChanges(after, before)).toEqual(['AgentRun.added was removed.']);
});

test('a removed route breaks clients, and an added one does not', () => {
  const whole = JSON.parse(read('openapi.json'));
  const less = structuredClone(whole);
  delete less.paths['/v1/agents'];
  expect(breakingOpenApiChanges(less, whole)).toEqual([]);
  expect(breakingOpenApiChanges(whole, less)).toEqual(['remove paths /v1/agents get']);
});
