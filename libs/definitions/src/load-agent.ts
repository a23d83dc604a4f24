import { dirname, resolve } from 'node:path';
import { type AgentDefinition, Refusal } from '@holdpoint/core';
import { assembleAgent } from './assembly/agent';
import type { Assembly, NameReference } from './assembly/assembly';
import { type AgentModule, readAgentModule, toAgentModule } from './code/agent-module';
import { AGENT_MODULE, FolderIndex } from './folder/folder-index';
import type { AgentFiles } from './folder/agent-folder';
import { type LoadContext, getPlace, readYaml, type Source } from './loading';
import type { Place } from './problems';
import { diskFiles } from './reading/file-source';

export interface LoadedAgent {
  definition: AgentDefinition;
  /** The absolute path that its modules, and those of its sub-agents, are relative to. */
  folder: string;
  namedAt: Place;
  /** For an agent in TypeScript: its file, and the others that it imports. */
  codeFiles?: string[];
  /** The backends and agents that it names, which only the server's other files can tell. */
  mentions: NameReference[];
}

/** Undefined if any of the agent's files has an error. */
export function loadAgent(found: AgentFiles, loading: LoadContext): LoadedAgent | undefined {
  if (AGENT_MODULE.test(found.config)) {
    const module = readAgentModule(found.config, loading);
    return module && buildDefinition(module.config, found, loading, module);
  }
  const config = readYaml(found.config, loading);
  return config && buildDefinition(config, found, loading);
}

function buildDefinition(
  config: Source,
  found: AgentFiles,
  loading: LoadContext,
  module?: AgentModule,
): LoadedAgent | undefined {
  const knownErrors = loading.errors.length;
  const assembly: Assembly = {
    ...loading,
    folder: resolve(dirname(found.config)),
    index: new FolderIndex(loading),
    mentions: [],
    module,
    subAgent: (draft) => assembleAgent(draft, assembly),
  };
  const definition = assembleAgent({ config, found, at: [] }, assembly);
  if (!definition || loading.errors.length > knownErrors) return undefined;
  return {
    definition,
    folder: assembly.folder,
    namedAt: getPlace(config, 'name'),
    mentions: assembly.mentions,
    ...(module && { codeFiles: module.files }),
  };
}

/**
 * The definition of what `defineAgent` returned, after the checks that a file gets.
 * `openToolbox` and `loadHooks` find its functions through it, and other modules in `folder`.
 */
export function loadDefinedAgent(agent: unknown, folder: string): AgentDefinition {
  const loading: LoadContext = { errors: [], warnings: [], files: diskFiles };
  const file = resolve(folder, 'defined.agent.ts');
  const module = toAgentModule(agent, { file }, loading);
  const found = { config: file, scriptName: 'a demo script' };
  const loaded = module && buildDefinition(module.config, found, loading, module);
  if (loaded) return loaded.definition;
  throw new Refusal('INVALID', loading.errors.map(({ message }) => message).join('\n'));
}
