import type { AgentDefinition } from '@holdpoint/core';
import { backendOf, chooseBackend } from './choose-backend';

const script = { scenes: [], fallback: 'Hello' };
const demo = { api: 'demo', script } as const;
const own = { api: 'openai-chat', model: 'gpt-5', retries: 4, settings: {} } as const;
const bare: AgentDefinition = {
  name: 'a',
  description: '',
  prompt: '',
  tools: [],
  rules: [],
  maxSteps: 1,
};
const unscripted = { ...bare, backend: own };
const scripted = { ...unscripted, demoScript: script };

const onDemo = { name: 'demo', backend: demo, model: 'demo' };
const onOwn = { name: undefined, backend: own, model: 'gpt-5' };

test.each([
  ['a script alone does not select the demo', scripted, undefined, undefined, onOwn],
  ['a run can ask for the demo', scripted, 'demo', undefined, onDemo],
  ['the setting makes the demo the default', scripted, undefined, 'demo', onDemo],
  ['the setting passes over an agent with no script', unscripted, undefined, 'demo', onOwn],
  ['a file can name the demo', { ...scripted, backend: demo }, undefined, undefined, onDemo],
  ['no executor gives no backend', bare, undefined, undefined, { model: '' }],
] as const)('%s, and a worker finds the same', (_, definition, requested, backend, expected) => {
  const choice = chooseBackend(definition, requested, { backend });
  expect(choice).toEqual(expected);
  expect(backendOf(definition, choice.name)).toEqual(choice.backend);
});

test.each([
  [scripted, 'fast', 'Unknown backend "fast"'],
  [scripted, '', 'Unknown backend ""'],
  [unscripted, 'demo', 'has no demo script'],
])('a backend that the agent lacks is refused (%#)', (definition, requested, message) => {
  expect(() => chooseBackend(definition, requested, { backend: 'demo' })).toThrow(
    expect.objectContaining({ code: 'INVALID', message: expect.stringContaining(message) }),
  );
});
