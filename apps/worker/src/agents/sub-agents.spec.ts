import { SubAgents } from './sub-agents';

const access = { groups: ['finance'] };
const organizationId = 'organization';

function call(caller, called) {
  const catalogue = { findVersion: async () => ({ definition: called }) };
  const subAgents = new SubAgents(catalogue, { choose: async () => 'chosen' });
  return subAgents.choose({ agent: 'b' }, { definition: caller }, new Map([['b', 'version']]));
}

test("an organization's agent cannot call an operator's that is limited to groups", async () => {
  await expect(call({ organizationId }, { access })).rejects.toThrow('limited to groups');
});

test.each([
  [{}, { access }],
  [{ organizationId }, {}],
  [{ organizationId }, { organizationId, access }],
])('%j may call %j', async (caller, called) => {
  expect(await call(caller, called)).toBe('chosen');
});
