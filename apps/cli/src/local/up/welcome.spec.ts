import { formatWelcome } from './welcome';

const agents = [{ name: 'live' }, { name: 'scripted', demoScript: { scenes: [], fallback: 'Hi' } }];
const folder = { path: 'data', isDefault: true };
const facts = { url: '', agents, apiPid: 1, workerPids: [], folder };

test('the banner names only the agents that play a script', () => {
  expect(formatWelcome({ ...facts, isDemo: true })).toContain('for the model of scripted\n');
  expect(formatWelcome({ ...facts, isDemo: false })).not.toContain('stands in');
});

test("the banner proposes the agent's first suggestion", () => {
  const suggesting = [{ name: 'shop', suggestions: ['Refund it', 'Other'] }];
  expect(formatWelcome({ ...facts, isDemo: false, agents: suggesting })).toContain(
    "run shop 'Refund it'",
  );
  expect(formatWelcome({ ...facts, isDemo: false })).toContain("run live 'Hello'");
});
