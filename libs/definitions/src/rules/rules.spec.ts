import { memoryFiles } from '../../../../test/support/memory-files';
import { loadAgents } from '../load-agents';
import { parseOrganizationRules, serializeRules } from './rules';

const TOOLS = `name: a
tools:
  files: { type: mcp, command: c, tools: [read, write] }
  ask: { type: human }
  pay:
    type: http
    url: https://bank.example
    parameters: { type: object, properties: { amount: { type: number } } }
`;
const load = (more) => loadAgents(['/a'], memoryFiles({ '/a/x.yaml': TOOLS + more }));
const approval = (keys) => `    approval: { ${keys} }`;
const rule = (keys) => `rules: [{ ${keys} }]`;

function definitionOf(more) {
  const { agents, errors, warnings } = load(more);
  expect([...errors, ...warnings]).toEqual([]);
  return agents[0].definition;
}

test('every key of a rule loads, however it is spelt', () => {
  const { rules, budget } = definitionOf(`    approval:
      when: args.amount > 100
      reason: Pay {{args.amount}}
      by: Group:Finance
      quorum: "2"
      not_requester: yes
      expires: 3 days
      on_expiry: Fail
rules:
  - { name: no writes, tools: files__w*, action: deny }
  - on: input
  - when: tool.effect == "write"
budget: { tokens: "5000", usd: 0.5 }`);
  expect(rules).toStrictEqual([
    {
      name: 'approval of pay',
      on: 'tool_call',
      tools: ['pay'],
      when: 'args.amount > 100',
      action: 'ask',
      reason: 'Pay {{args.amount}}',
      by: ['group:finance'],
      quorum: 2,
      notRequester: true,
      expiresMs: 259_200_000,
      onExpiry: 'fail',
    },
    { name: 'no writes', on: 'tool_call', tools: ['files__w*'], action: 'deny' },
    { name: 'rule 2 of a', on: 'input', tools: [], action: 'ask' },
    {
      name: 'rule 3 of a',
      on: 'tool_call',
      tools: ['*'],
      when: 'tool.effect == "write"',
      action: 'ask',
    },
  ]);
  expect(budget).toEqual({ tokens: 5000, usd: 0.5 });
});

test('an inline sub-agent has rules of its own, beside the one on its tool', () => {
  const { rules, tools } = definitionOf(`  helper:
    type: agent
    approval: { when: 'args.input != ""' }
    tools: { ask: { type: human } }
    rules: [{ tools: ask, by: role:admin }]`);
  expect(rules).toMatchObject([{ tools: ['helper'] }]);
  expect(tools.at(-1).agent.rules).toMatchObject([
    { name: 'rule 1 of helper', by: ['role:admin'] },
  ]);
});

test.each([
  [approval('when: '), 'has no value'],
  [approval('when: ""'), 'must not be empty'],
  [approval('when: args.amount >'), 'approval.when'],
  [approval('when: amount > 1'), 'amount'],
  [approval('when: has(args.amout) && args.amout > 1'), 'reads args.amout'],
  [approval(`when: "'amout' in args"`), 'reads args.amout'],
  [approval('when: args.amount == "5"'), '"type" or "enum" rules out'],
  [approval('when: user.role == "member"'), 'in that letter case'],
  [approval('when: \'tool.effect in ["Write"]\''), 'in that letter case'],
  [approval('when: user.email == "Intern@example.com"'), 'lower case'],
  [approval('when: tool.name == "Pay"'), 'no tool of this rule has'],
  [approval('when: ! has(args.amount)'), 'starts with "!"'],
  [approval('name: "large\\nquorum: 2"'), 'inside its text'],
  [approval('by: finance'), 'group:NAME'],
  [approval('by: [group: finance]'), 'approval.by'],
  [approval('by: "group:a, group:b"'), 'group:NAME'],
  [approval('by: []'), 'must not be empty'],
  [approval('by: '), 'approval.by'],
  [approval('by: role:viewer'), 'roles that can approve'],
  [approval('by: user:approver'), 'email address'],
  [approval('by: [user:a@example.com, user:A@example.com], quorum: 2'), 'never be met'],
  [approval('quorum: 0'), 'whole number'],
  [approval('qourum: 2'), 'Did you mean "quorum"'],
  [approval('not_requester: maybe'), 'true or false'],
  [approval('not_requester: '), 'true or false'],
  [approval('expires: 60'), 'with a unit'],
  [approval('on_expiry: fail'), 'needs "expires"'],
  [approval('action: allow'), 'ask or deny'],
  [approval('action: deny, quorum: 2'), 'asks nobody'],
  [approval('tools: ask'), 'belongs in "rules"'],
  [approval('on: input'), 'tool_call'],
  [approval('reason: "${KEY}"'), 'may be a secret'],
  [approval('reason: "Large\\nby: [group:finance]"'), 'inside its text'],
  [approval('reason: "Large\\nby:\\n  - group:finance"'), 'inside its text'],
  [approval('reason: "Large\\naction: \\"deny\\""'), 'inside its text'],
  ['    quorum: 2', 'indent it under "approval"'],
  ['    description: "Pays\\napproval:\\n  when: args.amount > 1"', 'inside this text'],
  ['prompt: "Help\\nrules:\\n  - tools: pay"', 'inside this text'],
  ['rules:', 'has no value'],
  [rule('tools: pya'), 'nearest name is "pay"'],
  [rule('tools: [pay, refund_*]'), 'names no tool'],
  [rule('tools: files'), 'names no tool'],
  [rule('tools: files__delete'), 'names no tool'],
  [rule('tools: "pay, ask"'), 'must be one name'],
  [rule('tools: p\u0430y'), 'not ASCII'],
  [rule('tools: []'), 'must not be empty'],
  [rule('on: input, tools: pay'), 'guards the message'],
  [rule('on: input, when: has(args.amount)'), 'cannot read args'],
  [rule('source: organization'), 'unknown key'],
  ['budget: { usd: 1.000 }', 'may mean thousands'],
  ['budget: {}', 'needs "tokens" or "usd"'],
  ['budget: { usd: 0 }', 'above 0'],
])('a slip is refused at its line: %s', (more, message) => {
  const { agents, errors } = load(more);
  expect(agents).toEqual([]);
  expect(errors).toContainEqual({
    file: '/a/x.yaml',
    line: 9,
    message: expect.stringContaining(message),
  });
});

test('an argument that only some tools of a rule have is a warning, unless it is tested for', () => {
  expect(load(rule('when: args.amount > 1')).warnings).toMatchObject([
    { message: expect.stringContaining('tool "ask" does not declare') },
  ]);
  expect(definitionOf(rule('when: has(args.amount) && args.amount > 1')).rules).toHaveLength(1);
});

test('a field inside an argument is checked where its schema lists the fields', () => {
  const ship = (when) => `  ship:
    type: human
    parameters: { properties: { to: { properties: { country: { enum: [DE, FR] } } }, notes: {} } }
    approval: { when: '${when}' }`;
  expect(load(ship('has(args.to.contry)')).errors).toMatchObject([
    { message: expect.stringContaining('reads args.to.contry') },
  ]);
  expect(load(ship('args.to.country == "de"')).errors).toMatchObject([
    { message: expect.stringContaining('rules out') },
  ]);
  expect(definitionOf(ship('args.to.country == "DE" || args.notes.any')).rules).toHaveLength(1);
});

test.each([
  rule('tools: [PAY, Files__Write]'),
  rule('when: tool.name != "read_skill"'),
  rule(`when: 'context.people.exists(user, user.role == "buyer")'`),
  'prompt: "Review our React hooks: use-cart.ts first. Your budget: small. Access: none."',
])('what only looks like a slip loads: %s', (more) => {
  expect(definitionOf(more).name).toBe('a');
});

describe("an organization's rules", () => {
  test('are marked as its own, and read back as they can be sent again', () => {
    const rules = parseOrganizationRules([
      { tools: 'pay', by: 'group:finance', not_requester: true, expires: '90m', on_expiry: 'fail' },
      { name: 'secrets', on: 'input', when: 'input.contains("sk-")', action: 'deny' },
    ]);
    expect(rules.map(({ source }) => source)).toEqual(['organization', 'organization']);
    expect(parseOrganizationRules(JSON.parse(JSON.stringify(serializeRules(rules))))).toEqual(
      rules,
    );
  });

  test.each([
    [{ tools: 'pay' }, 'must be a list'],
    [[{}, { when: 'args.' }], 'rules.1.when'],
    [[{ reason: 'a\0b' }], /cannot be stored|NUL/],
    [Array(101).fill({}), 'at most 100 rules'],
    [Array(70).fill({ reason: 'a'.repeat(1000) }), '64 KiB'],
  ])('are refused whole for fault %#', (written, message) => {
    expect(() => parseOrganizationRules(written)).toThrow(message);
  });
});
