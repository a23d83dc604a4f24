import { type Member, type Stack, startStack } from '../../support/stack';
import { secretIn, Visitor } from '../../support/visitor';

let stack: Stack;
beforeAll(async () => {
  stack = await startStack({ workers: 0 });
});
afterAll(() => stack.stop());

test('a link signs in', async () => {
  const member: Member = await stack.addMember();
  const visitor = new Visitor(stack.url);
  expect(
    (await visitor.post('/auth/link', { secret: secretIn(await member.signInLink()) })).status,
  ).toBe(204);
  expect(await visitor.graphql('{viewer{organizations{name}}}')).toEqual({
    data: { viewer: { organizations: [{ name: 'Example' }] } },
  });
  expect(
    (await visitor.post('/auth/switch', { organizationId: member.organizationId })).status,
  ).toBe(204);
  expect((await visitor.send('/auth/session')).status).toBe(200);
  await visitor.post('/auth/sign-out');
  expect((await visitor.send('/auth/session')).status).toBe(401);
});
