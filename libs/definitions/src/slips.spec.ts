import { evaluateRules, type AgentDefinition } from '@holdpoint/core';
import fc from 'fast-check';
import { fuzzing, junkLike, SAVED_FORMS } from '../../../test/support/fuzz';
import { memoryFiles } from '../../../test/support/memory-files';
import { slipsOf } from '../../../test/support/slips';
import { loadAgents } from './load-agents';

const PAY = {
  type: 'type: http',
  url: 'url: https://bank.example/pay',
  method: 'method: GET',
  description: 'description: |\n  Pays a bill',
  headers: 'headers:\n  X-Team: finance',
  parameters: 'parameters:\n  properties:\n    amount:\n      type: number',
  effect: 'effect: write',
  approval: `approval:
  when: has(args.amount) && args.amount > 100
  reason: >
    Over the limit
  by: [role:admin, group:finance]
  quorum: 2
  not_requester: true
  expires: 2 days
  on_expiry: fail`,
};

const FILES = {
  type: 'type: mcp',
  command: 'command: files',
  args: 'args:\n  - serve',
  env: 'env:\n  ROOT: /srv',
  effect: 'effect: write',
  approval: 'approval: required',
};

const AGENT = {
  name: 'name: clerk',
  prompt: 'prompt: |\n  Pay on time',
  description: 'description: Pays bills',
  suggestions: 'suggestions:\n  - Pay the rent',
  executor: 'executor:\n  model: gpt-5\n  settings:\n    seed: 1\n  price: { input: 1, output: 2 }',
  interaction: 'interaction:\n  conversational: true',
  access: 'access:\n  organizations: acme\n  groups:\n    - finance',
  budget: 'budget:\n  tokens: 5000\n  usd: 0.5',
  hooks: 'hooks:\n  - redact.ts',
  steps: 'max_steps: 9',
  rules: `rules:
  - name: large payments
    when: args.amount > 1000 && user.role == "MEMBER"
    tools: pay
    reason: |
      Too much
    action: deny
  - reason: Looks like a key
    on: input
    when: input.contains("sk-")
    by:
      - role:owner`,
};

/** The keys, and the values that are one of a few. A number or a group's name could be any. */
const WORDS =
  /\w+(?=:)|\b(write|required|deny|fail|true|days|admin|owner|input|args|amount|MEMBER|http|mcp)\b|(?<=tools: )pay/g;

/** What stands above a key decides what can swallow it, so the keys come in any order. */
const inAnyOrder = (blocks: string[], indent = '') =>
  fc
    .shuffledSubarray(blocks, { minLength: blocks.length })
    .map((order) => order.join('\n').replace(/^/gm, indent));

const agentFiles = fc
  .tuple(inAnyOrder(Object.values(PAY), '    '), inAnyOrder(Object.values(FILES), '    '))
  .chain(([pay, files]) =>
    inAnyOrder([...Object.values(AGENT), `tools:\n  pay:\n${pay}\n  files:\n${files}`]),
  )
  .map((text) => `${text}\n`);

const BACKENDS = `fast:
  model: openai/gpt-5-mini
  context_window: 400000
  price:
    input: 0.25
    output: 2
own:
  model: llama
  auth:
    base_url: https://models.example/v1
    key_name: OWN_KEY
`;

const load = (saved: string | Buffer, name = 'clerk.yaml') =>
  loadAgents(
    ['/my agents'],
    memoryFiles({ [`/my agents/${name}`]: saved, '/my agents/redact.ts': '' }),
  );

function expectExplained({ errors }: ReturnType<typeof load>) {
  expect(errors).not.toEqual([]);
  for (const { line, message } of errors) {
    expect(line).toBeGreaterThan(0);
    expect(message).not.toMatch(/undefined|\[object|Invalid input|\n/);
  }
}

/** One line for each thing that the agent is kept from doing. */
function guardsOf({ tools, rules, access, budget, hooks, maxSteps }: AgentDefinition): string[] {
  const run = { user: { id: '', email: '', role: 'MEMBER', groups: [] }, context: {} };
  const guardsOn = (label: string, tool, args) => {
    const verdict = evaluateRules({ tool, args, input: 'sk-1' }, rules, run);
    return verdict.rules.map(({ action, by, quorum, notRequester, expiresMs, onExpiry }) =>
      [label, action, new Set(by).size, quorum, notRequester, expiresMs, onExpiry].join(),
    );
  };
  return [
    ...guardsOn('input', undefined, {}),
    ...tools.flatMap(({ type, name, effect }) => {
      const tool = { name: type === 'mcp' ? `${name}__delete` : name, effect };
      const held = [101, 1001].flatMap((amount) => guardsOn(`${type} ${amount}`, tool, { amount }));
      return [`${type} effect ${effect}`, ...held];
    }),
    ...Object.entries(access ?? {}).map(([key, names]) => `access ${key} ${new Set(names).size}`),
    ...Object.entries(budget ?? {}).map(([key, most]) => `budget ${key} ${most}`),
    `hooks ${new Set(hooks).size}`,
    `steps ${maxSteps}`,
  ];
}

test('no slip drops a guard: the file is refused, or guards all that it did', () => {
  const { seed, numRuns } = fuzzing(8);
  let loaded = 0;
  for (const [at, clean] of fc.sample(agentFiles, { seed, numRuns }).entries()) {
    const guards = guardsOf(load(clean).agents[0].definition);
    const slips = fc.constantFrom(...slipsOf(clean, WORDS));
    for (const text of fc.sample(fc.noBias(slips), { seed: seed + at, numRuns: 100 })) {
      const result = load(text);
      if (!result.agents[0]) expectExplained(result);
      for (const { definition } of result.agents) {
        const kept = guardsOf(definition);
        expect({ text, lost: guards.filter((guard) => !kept.includes(guard)) }).toEqual({
          text,
          lost: [],
        });
        loaded++;
      }
    }
  }
  expect(loaded).toBeGreaterThan(numRuns * 5);
});

test('any text gives an agent, or errors with their lines', () => {
  fc.assert(
    fc.property(junkLike(agentFiles), (text) => {
      const result = load(text);
      if (result.agents.length === 0) expectExplained(result);
    }),
    fuzzing(100),
  );
});

describe('backends.yaml', () => {
  const loadBackends = (saved: string | Buffer) => load(saved, 'Backends.YML');
  const { backends } = loadBackends(BACKENDS);

  test.each([
    ...Object.entries(SAVED_FORMS),
    ['prices after a dollar sign', (text) => text.replace(/put: /g, '$&$$')],
    ['numbers in quotes', (text) => text.replace(/ ([\d.]+)$/gm, ' "$1"')],
  ])('reads alike with %s', (_, save) => {
    expect(backends).toHaveLength(2);
    expect(loadBackends(save(BACKENDS)).backends).toEqual(backends);
  });

  test('loses to no slip a price, which budgets count by, or the address that a key goes to', () => {
    const guarded = ({ backend: { price, baseUrl } }) => [price, baseUrl?.slice(0, 22)];
    for (const text of slipsOf(BACKENDS, /(?<= )\w+(?=:\s)/g)) {
      const result = loadBackends(text);
      if (result.backends.length === 0) {
        expectExplained(result);
        continue;
      }
      expect([text, result.backends.map(guarded)]).toEqual([text, backends.map(guarded)]);
    }
  });
});
