import { auditServer } from 'graphql-http';
import { joinSharedStack } from '../../support/shared-stack';

test('the API passes every required check of the GraphQL over HTTP audit', async () => {
  const stack = await joinSharedStack();
  try {
    const { token } = await stack.addMember();
    const results = await auditServer({
      url: `${stack.url}/graphql`,
      fetchFn: (url, init) =>
        fetch(url, { ...init, headers: { ...init?.headers, authorization: `Bearer ${token}` } }),
    });
    const required = results.filter(({ name }) => name.startsWith('MUST'));
    expect(required.length).toBeGreaterThan(10);
    expect(required.filter(({ status }) => status !== 'ok')).toEqual([]);
  } finally {
    await stack.stop();
  }
});
