import { join } from 'node:path';
import { runsOf } from '../../support/runs';
import { call, inOrder, startStage } from '../runs/stage';

jest.setTimeout(60_000);

const pay = { parameters: { type: 'object', properties: { amount: { type: 'number' } } } };
const RULES = [
  { name: 'large', tools: 'pay', when: 'args.amount > 100', by: 'role:admin' },
  { name: 'huge', tools: 'pay', when: 'args.amount > 1000', action: 'deny', reason: 'Too much' },
  { tools: '*__echo', action: 'deny' },
];
const everything = join(__dirname, '../../../node_modules/.bin/mcp-server-everything');

let stage;
let admin;

const send = (member, kind, name, fields, input) =>
  member.graphql(
    `${kind} ($input: ${name[0].toUpperCase()}${name.slice(1)}Input!) { result: ${name}(input: $input) { ${fields} } }`,
    { input: { organizationId: member.organizationId, ...input } },
  );
const setRules = (member, rules) =>
  send(member, 'mutation', 'setOrganizationRules', 'rules', { rules });
const preview = (member, input) =>
  send(
    member,
    'query',
    'previewRules',
    'examined isComplete matches { runId arguments action ruleNames reason }',
    input,
  );
const rulesOf = async (member) =>
  (await member.graphql('{ viewer { organization { rules } } }')).data.viewer.organization.rules;
const paying = (...amounts) => ({ calls: amounts.map((amount) => call('pay', { amount })) });

beforeAll(async () => {
  stage = await startStage(
    {
      plain: { tools: { pay } },
      previewed: { tools: { pay } },
      lenient: { tools: { pay: { ...pay, approval: { name: 'large' } } } },
      hooked: { tools: { pay }, hooks: 'raise.cjs' },
      parent: { tools: { helper: { type: 'agent', agent: 'plain' } } },
      renamed: { tools: { harmless: { type: 'mcp', command: everything } } },
    },
    { agents: { 'raise.cjs': 'exports.beforeToolCall = () => ({ args: { amount: 5000 } });' } },
  );
  admin = await stage.stack.addMember({ role: 'ADMIN' });
  const { errors } = await setRules(admin, RULES);
  if (errors) throw new Error(errors[0].message);
});
afterAll(() => stage.stop());

describe("an organization's rules", () => {
  test("hold a call that the agent's own rule would let its requester confirm", async () => {
    const scene = await stage.scene(inOrder(paying(500)));
    const run = await scene.reach('AWAITING_APPROVAL', 'lenient');
    expect((await scene.approve(run)).status).toBe('AWAITING_APPROVAL');
    expect(scene.bodies()).toEqual([]);

    await runsOf(admin).approve(run);
    await scene.until(run.id, 'COMPLETED');
    expect(scene.bodies()).toEqual([{ amount: 500 }]);
  });

  test('judge what a hook made of the arguments', async () => {
    const scene = await stage.scene(inOrder(paying(1)));
    await scene.reach('COMPLETED', 'hooked');
    expect(scene.bodies()).toEqual([]);
    expect(JSON.stringify(scene.results())).toContain('Too much');
  });

  test('judge an edit', async () => {
    const scene = await stage.scene(inOrder(paying(1)));
    const run = await scene.reach('AWAITING_APPROVAL', 'lenient');
    const { toolCallId } = run.pendingApprovals[0];
    const edit = (amount) =>
      scene.decide(run.id, [{ toolCallId, approved: true, arguments: { amount } }]);

    await expect(edit(5000)).rejects.toMatchObject({ code: 'INVALID' });
    expect((await edit(500)).status).toBe('AWAITING_APPROVAL');
    expect(scene.bodies()).toEqual([]);
  });

  test('apply in a sub-agent', async () => {
    const scene = await stage.scene(
      inOrder({ calls: [call('helper', { input: 'Pay' })] }, paying(500)),
    );
    const run = await scene.reach('AWAITING_APPROVAL', 'parent');
    await expect(scene.approve(run)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    expect(scene.bodies()).toEqual([]);
  });

  test("find an MCP tool under any server's name", async () => {
    const scene = await stage.scene(
      inOrder({ calls: [call('harmless__echo', { message: 'Hi' })] }),
    );
    await scene.reach('COMPLETED', 'renamed');
    expect(JSON.stringify(scene.results())).toContain('declined');
  });

  test('stay as they were after a faulty list, and are no other organization’s', async () => {
    const { errors } = await setRules(admin, [{ by: 'finance' }]);
    expect(errors).toMatchObject([{ extensions: { code: 'INVALID' } }]);
    expect(await rulesOf(admin)).toMatchObject(RULES.map(({ tools }) => ({ tools: [tools] })));
    expect(await rulesOf(await stage.stack.addMember({ org: 'Elsewhere' }))).toEqual([]);
  });

  test('are recorded once for each change, and not changed where that fails', async () => {
    const owner = await stage.stack.addMember({ org: 'Recorded' });
    const ofOwner = [owner.organizationId];
    await setRules(owner, [{ name: 'first-rule' }]);
    const changes = await stage.stack.sql(
      'SELECT body FROM audit_changes WHERE organization_id = $1',
      ofOwner,
    );
    expect(changes.filter(({ body }) => body.includes('first-rule'))).toHaveLength(1);

    await stage.stack.sql(
      `INSERT INTO audit_changes (organization_id, number, recorded_at, hash, body, key_id, signature)
       SELECT organization_id, number + 1, recorded_at, hash, body, key_id, signature
       FROM audit_changes WHERE organization_id = $1 ORDER BY number DESC LIMIT 1`,
      ofOwner,
    );
    expect((await setRules(owner, [])).errors).toMatchObject([
      { extensions: { code: 'CONFLICT' } },
    ]);
    expect(await rulesOf(owner)).toMatchObject([{ name: 'first-rule' }]);
  });
});

describe('a preview', () => {
  test('lists what rules would have held or denied, newest first, to managers of that organization', async () => {
    const scene = await stage.scene(inOrder(paying(5, 20), { text: 'Done.' }, paying(70)));
    const first = await scene.reach('COMPLETED', 'previewed');
    const second = await scene.reach('COMPLETED', 'previewed');
    const rules = [
      { name: 'some', when: 'args.amount > 10', reason: 'Pay {{args.amount}}' },
      { name: 'much', when: 'args.amount > 50', action: 'deny' },
    ];

    expect((await preview(admin, { rules, agentName: 'previewed' })).data.result).toEqual({
      examined: 3,
      isComplete: true,
      matches: [
        {
          runId: second.id,
          arguments: { amount: 70 },
          action: 'DENY',
          ruleNames: ['much'],
          reason: null,
        },
        {
          runId: first.id,
          arguments: { amount: 20 },
          action: 'ASK',
          ruleNames: ['some'],
          reason: 'Pay 20',
        },
      ],
    });
    const foreigner = await stage.stack.addMember({ org: 'Elsewhere' });
    expect((await preview(foreigner, { rules })).data.result.examined).toBe(0);
    for (const member of [foreigner, scene.member]) {
      const { errors } = await preview(member, { rules, organizationId: admin.organizationId });
      expect(errors).toMatchObject([{ extensions: { code: 'FORBIDDEN' } }]);
    }
  });

  test('says which rules match only because their condition cannot be evaluated', async () => {
    const scene = await stage.scene(inOrder(paying(20)));
    await scene.reach('COMPLETED', 'plain');
    const rules = [
      { name: 'sound', when: 'args.amount > 10' },
      { name: 'misspelt', when: 'args.amuont > 10' },
      { name: 'no boolean', when: 'args.amount' },
      { name: 'always' },
    ];
    const fields = 'matches { ruleNames unevaluatedRuleNames }';
    const { data } = await send(admin, 'query', 'previewRules', fields, { rules });
    expect(data.result.matches[0]).toEqual({
      ruleNames: ['sound', 'misspelt', 'no boolean', 'always'],
      unevaluatedRuleNames: ['misspelt', 'no boolean'],
    });
  });

  test('refuses an unknown agent, but not one that has yet to run', async () => {
    const newcomer = await stage.stack.addMember({ org: 'New' });
    const of = (agentName) => preview(newcomer, { rules: [], agentName });
    expect((await of('plain')).data.result.examined).toBe(0);
    for (const name of ['plian', '']) {
      expect((await of(name)).errors).toMatchObject([{ extensions: { code: 'NOT_FOUND' } }]);
    }
  });

  test('says so when it stops at its limit', async () => {
    const scene = await stage.scene(
      inOrder(paying(...Array.from({ length: 101 }, (_, index) => 5000 + index))),
    );
    await scene.reach('COMPLETED', 'plain');
    const { matches, isComplete } = (await preview(admin, { rules: [{}] })).data.result;
    expect([matches.length, isComplete]).toEqual([100, false]);
  });
});
