import { Refusal, type AgentDefinition } from '@holdpoint/core';
import { resolve } from 'node:path';
import { buildAgent } from '../load-agent';
import type { Loading } from '../loading';
import { diskFiles } from '../reading/disk-files';
import { toAgentModule } from './agent-module';

/**
 * The definition of what `defineAgent` returned, after the checks that a file gets.
 * `openToolbox` and `loadHooks` find its functions through it, and other modules in `folder`.
 */
export function loadDefinedAgent(agent: unknown, folder: string): AgentDefinition {
  const loading: Loading = { errors: [], warnings: [], files: diskFiles };
  const file = resolve(folder, 'defined.agent.ts');
  const module = toAgentModule(agent, { file }, loading);
  const found = { config: file, scriptName: 'a demo script' };
  const loaded = module && buildAgent(module.config, found, loading, module);
  if (loaded) return loaded.definition;
  throw new Refusal('INVALID', loading.errors.map(({ message }) => message).join('\n'));
}
