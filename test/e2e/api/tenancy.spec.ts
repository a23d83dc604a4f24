import { createHash, randomUUID } from 'node:crypto';
import { Client } from 'pg';
import { type Member, postGraphql, type Stack, startStack } from '../../support/stack';
import { waitFor } from '../../support/wait-for';
import { codeOf, dataOf, mutate } from './desk';

let stack: Stack;
beforeAll(async () => (stack = await startStack({ workers: 0 })));
afterAll(() => stack.stop());

async function newOrganization() {
  const org = randomUUID();
  const owner = await stack.addMember({ org, role: 'OWNER' });
  const admin = await stack.addMember({ org, role: 'ADMIN' });
  return { org, owner, admin, organizationId: owner.organizationId };
}

const withToken = (token: string) => ({
  graphql: (query: string, variables?: object) => postGraphql(stack.url, token, query, variables),
});
const whoAmI = (member: Pick<Member, 'graphql'>) =>
  member.graphql(
    '{ result: viewer { role groups isOperator user { id email } organization { name } } }',
  );
const update = (by: Member, { organizationId, userId }: Member, changes: object) =>
  mutate(by, 'updateMember', 'member { role groups }', { organizationId, userId, ...changes });
const remove = (by: Member, { organizationId, userId }: Member) =>
  mutate(by, 'removeMember', 'userId', { organizationId, userId });
const createToken = async (by: Pick<Member, 'graphql'>, input: object) =>
  dataOf(
    await mutate(by, 'createToken', 'secret token { id expiresAt }', { name: 'test', ...input }),
  );

/** Holds the organization's lock until every request waits for it, so that all of them overlap. */
async function racing(organizationId: string, requests: (() => Promise<object>)[]) {
  const client = new Client(stack.databaseUrl);
  await client.connect();
  const answers = [];
  try {
    await client.query('BEGIN');
    await client.query('SELECT FROM organizations WHERE id = $1 FOR UPDATE', [organizationId]);
    await client.query('LOCK members IN EXCLUSIVE MODE');
    for (const request of requests) {
      answers.push(request());
      const blocked = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
      await waitFor(async () => (await stack.sql(blocked)).length === answers.length);
    }
  } finally {
    await client.end();
  }
  return (await Promise.all(answers)).map(codeOf);
}

describe('members', () => {
  test('a change of role or groups holds from the next request, and leaves the other alone', async () => {
    const { owner, admin } = await newOrganization();
    await update(owner, admin, { groups: ['finance', ' finance ', 'legal'] });
    await update(owner, admin, { role: 'VIEWER' });
    expect(dataOf(await whoAmI(admin))).toMatchObject({
      role: 'VIEWER',
      groups: ['finance', 'legal'],
    });
  });

  test('a removed member loses their tokens for good, and keeps other memberships', async () => {
    const { owner, org, organizationId } = await newOrganization();
    const email = 'leaver@example.com';
    const here = await stack.addMember({ org, email, role: 'MEMBER' });
    const elsewhere = await stack.addMember({ org: randomUUID(), email });
    dataOf(await remove(owner, here));
    dataOf(
      await mutate(owner, 'addMember', '__typename', { organizationId, email, role: 'MEMBER' }),
    );
    expect(codeOf(await whoAmI(here))).toBe('UNAUTHENTICATED');
    expect(codeOf(await whoAmI(elsewhere))).toBe('OK');
  });

  test('an address is the same person however it is typed', async () => {
    const { owner, organizationId } = await newOrganization();
    const add = (email: string) =>
      mutate(owner, 'addMember', 'member { user { email } }', {
        organizationId,
        email,
        role: 'MEMBER',
      });
    expect(dataOf(await add(' Approver@Example.com ')).member.user.email).toBe(
      'approver@example.com',
    );
    expect(codeOf(await add('approver@example.com'))).toBe('CONFLICT');
  });

  test('an admin can neither make, change nor remove an owner, nor revoke their token', async () => {
    const { org, owner, admin, organizationId } = await newOrganization();
    await stack.addMember({ org, role: 'OWNER' });
    const { token } = await createToken(owner, { organizationId });
    const answers = [
      await update(admin, admin, { role: 'OWNER' }),
      await update(admin, owner, { role: 'MEMBER' }),
      await update(admin, owner, { groups: ['finance'] }),
      await remove(admin, owner),
      await mutate(admin, 'addMember', '__typename', {
        organizationId,
        email: 'new@example.com',
        role: 'OWNER',
      }),
      await mutate(admin, 'revokeToken', '__typename', { tokenId: token.id }),
    ];
    expect(answers.map(codeOf)).toEqual(answers.map(() => 'FORBIDDEN'));
  });

  test('adding an operator to an organization gives its owner no token of theirs', async () => {
    const { owner, organizationId } = await newOrganization();
    const email = 'operator@example.com';
    const operator = await stack.addMember({ org: randomUUID(), email, operator: true });
    dataOf(
      await mutate(owner, 'addMember', '__typename', { organizationId, email, role: 'OWNER' }),
    );
    const forOperator = await mutate(owner, 'createToken', 'secret', {
      organizationId,
      name: 'test',
      userId: operator.userId,
    });
    const { secret } = await createToken(owner, { organizationId });

    expect(codeOf(forOperator)).toBe('INVALID');
    expect(dataOf(await whoAmI(withToken(secret)))).toMatchObject({
      isOperator: false,
      user: { id: owner.userId },
    });
    expect(
      await stack.sql('SELECT FROM tokens WHERE user_id = $1', [operator.userId]),
    ).toHaveLength(1);
    expect(dataOf(await whoAmI(operator)).isOperator).toBe(true);
  });

  test('the last owner stays until there is another', async () => {
    const { owner, admin } = await newOrganization();
    expect(codeOf(await update(owner, owner, { role: 'ADMIN' }))).toBe('CONFLICT');
    expect(codeOf(await remove(owner, owner))).toBe('CONFLICT');
    dataOf(await update(owner, admin, { role: 'OWNER' }));
    expect(codeOf(await remove(owner, owner))).toBe('OK');
  });

  test('of two owners who leave at once, one stays', async () => {
    const { org, owner, organizationId } = await newOrganization();
    const second = await stack.addMember({ org, role: 'OWNER' });
    const codes = await racing(organizationId, [
      () => remove(owner, owner),
      () => update(second, second, { role: 'MEMBER' }),
    ]);
    expect(codes.sort()).toEqual(['CONFLICT', 'OK']);
  });

  test('an admin cannot undo their demotion with a request that was already under way', async () => {
    const { owner, admin, organizationId } = await newOrganization();
    const codes = await racing(organizationId, [
      () => update(owner, admin, { role: 'VIEWER' }),
      () => update(admin, admin, { role: 'ADMIN' }),
    ]);
    expect(codes).toEqual(['OK', 'FORBIDDEN']);
    expect(dataOf(await whoAmI(admin)).role).toBe('VIEWER');
  });

  test.each([
    { email: 'no address' },
    { email: 'nul\0@example.com' },
    { email: `${'a'.repeat(250)}@example.com` },
    { groups: [''] },
    { groups: ['half \ud800'] },
    { groups: Array.from({ length: 101 }, (_, index) => `group ${index}`) },
    { role: 'KING' },
  ])('bad input %# adds nobody', async (bad) => {
    const { owner, organizationId } = await newOrganization();
    const users = await stack.sql('SELECT count(*) FROM users');
    const input = { organizationId, email: 'fine@example.com', role: 'MEMBER', ...bad };
    expect(codeOf(await mutate(owner, 'addMember', '__typename', input))).toBe('INVALID');
    expect(await stack.sql('SELECT count(*) FROM users')).toEqual(users);
  });
});

describe('tokens', () => {
  test('only the hash is stored, and a revoked token is refused at once', async () => {
    const { owner, organizationId } = await newOrganization();
    const { secret, token } = await createToken(owner, { organizationId });
    const [row] = await stack.sql('SELECT hash, t::text AS text FROM tokens t WHERE id = $1', [
      token.id,
    ]);
    expect(row.hash).toEqual(createHash('sha256').update(secret).digest());
    expect(row.text + stack.output()).not.toContain(secret);

    expect(codeOf(await whoAmI(withToken(secret)))).toBe('OK');
    dataOf(await mutate(owner, 'revokeToken', 'tokenId', { tokenId: token.id }));
    expect(codeOf(await whoAmI(withToken(secret)))).toBe('UNAUTHENTICATED');
  });

  test('a token stops working when it expires', async () => {
    const { owner, organizationId } = await newOrganization();
    const { secret, token } = await createToken(owner, { organizationId, expiresInSeconds: 1 });
    await waitFor(() => Date.now() > Date.parse(token.expiresAt));
    expect(codeOf(await whoAmI(withToken(secret)))).toBe('UNAUTHENTICATED');
  });

  test('a token cannot create one that outlives it', async () => {
    const operator = await stack.addMember({ org: randomUUID(), operator: true });
    const { organizationId } = operator;
    const parent = await createToken(operator, { organizationId, expiresInSeconds: 600 });
    const holder = withToken(parent.secret);
    const endless = await createToken(holder, { organizationId });
    const longer = await createToken(holder, { organizationId, expiresInSeconds: 6000 });
    const { secret } = dataOf(
      await mutate(holder, 'createOrganization', 'secret', { name: randomUUID() }),
    );
    const { organization } = dataOf(
      await withToken(secret).graphql(
        '{ result: viewer { organization { tokens { edges { node { expiresAt } } } } } }',
      ),
    );

    expect(parent.token.expiresAt).not.toBeNull();
    for (const child of [endless.token, longer.token, organization.tokens.edges[0].node]) {
      expect(child.expiresAt).toBe(parent.token.expiresAt);
    }
  });
});

describe('organizations', () => {
  test('an operator creates one, owns it and renames it, but not to a name in use', async () => {
    const operator = await stack.addMember({ org: 'Taken', role: 'VIEWER', operator: true });
    const { organizationId, secret } = dataOf(
      await mutate(operator, 'createOrganization', 'organizationId secret', { name: 'First' }),
    );
    const rename = (name: string) =>
      mutate(withToken(secret), 'renameOrganization', 'organization { name }', {
        organizationId,
        name,
      });

    expect(dataOf(await whoAmI(withToken(secret)))).toMatchObject({
      role: 'OWNER',
      organization: { name: 'First' },
    });
    expect(dataOf(await rename('Second'))).toEqual({ organization: { name: 'Second' } });
    expect(codeOf(await rename('Taken'))).toBe('CONFLICT');
    expect(codeOf(await mutate(operator, 'createOrganization', 'secret', { name: 'Second' }))).toBe(
      'CONFLICT',
    );
  });

  test('provisioning many times at once makes one organization, one user and working tokens', async () => {
    const request = { org: randomUUID(), email: 'twice@example.com' };
    const members = await Promise.all(Array.from({ length: 8 }, () => stack.addMember(request)));
    expect(new Set(members.map(({ organizationId, userId }) => organizationId + userId)).size).toBe(
      1,
    );
    expect((await Promise.all(members.map(whoAmI))).map(codeOf)).toEqual(members.map(() => 'OK'));
    await expect(stack.addMember({ ...request, role: 'MEMBER' })).rejects.toThrow('last owner');
  });
});
