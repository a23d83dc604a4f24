import type { Settings } from '@holdpoint/config';
import type { AgentDefinition } from '@holdpoint/core';
import { type BackendRepository, Backends } from './backends';

const script = { scenes: [], fallback: 'Hello' };
const provider = (model: string) => ({ api: 'google', model, retries: 4, settings: {} }) as const;
const backends = ['first', 'second'].map((name) => ({ name, backend: provider(`${name}-model`) }));
const own = { backend: provider('own-model') };
const scripted = { ...own, demoScript: script };

async function choose(keys: Partial<AgentDefinition>, requested?: string, setting?: 'demo') {
  const definition = { name: 'a', ...keys } as AgentDefinition;
  const stored = { read: () => Promise.resolve(backends) } as BackendRepository;
  const open = (backend?: 'demo') => new Backends({ backend } as Settings, {}, stored);
  const choice = await open(setting).choose({ name: 'a', version: '1', definition }, requested);
  return { ...choice, onWorker: await open().resolve(definition, choice.backend) };
}

test.each([
  ['no executor gives the first backend', {}, undefined, undefined, 'first-model'],
  ['a file can name a backend', { backendName: 'second' }, undefined, undefined, 'second-model'],
  ["a run's choice beats the file's", own, 'second', undefined, 'second-model'],
  ['a script alone does not select the demo', scripted, undefined, undefined, 'own-model'],
  ['a run can ask for the demo', scripted, 'demo', undefined, 'demo'],
  ['the setting makes the demo the default', scripted, undefined, 'demo', 'demo'],
  ['the setting passes over an agent with no script', own, undefined, 'demo', 'own-model'],
] as const)('%s, and a worker finds the same', async (_, keys, requested, setting, model) => {
  const onWorker = model === 'demo' ? { api: 'demo', script } : { model };
  expect(await choose(keys, requested, setting)).toMatchObject({ model, onWorker });
});

test.each([
  [scripted, 'fast', 'Unknown backend "fast". The backends are: first, second, demo.'],
  [own, '', 'Unknown backend ""'],
  [{ backendName: 'gone' }, undefined, 'Unknown backend "gone"'],
  [own, 'demo', 'has no demo script'],
])('a backend that is not there is refused (%#)', async (keys, requested, message) => {
  await expect(choose(keys, requested)).rejects.toMatchObject({
    code: 'INVALID',
    message: expect.stringContaining(message),
  });
});
