import type { AgentDefinition } from '@holdpoint/core';
import { dirname, resolve } from 'node:path';
import { assembleAgent } from './assembly/agent';
import type { Assembly, Mention } from './assembly/assembly';
import { readAgentModule, type AgentModule } from './code/agent-module';
import { AGENT_MODULE } from './code/evaluate';
import type { AgentFiles } from './folder/agent-folder';
import { FolderIndex } from './folder/folder-index';
import { placeIn, readYaml, type Loading, type Source } from './loading';
import type { Place } from './problems';

export interface LoadedAgent {
  definition: AgentDefinition;
  /** The absolute path that its modules, and those of its sub-agents, are relative to. */
  folder: string;
  namedAt: Place;
  /** For an agent in TypeScript: its file, and the others that it imports. */
  codeFiles?: string[];
  /** The backends and agents that it names, which only the server's other files can tell. */
  mentions: Mention[];
}

/** Undefined if any of the agent's files has an error. */
export function loadAgent(found: AgentFiles, loading: Loading): LoadedAgent | undefined {
  if (AGENT_MODULE.test(found.config)) {
    const module = readAgentModule(found.config, loading);
    return module && buildAgent(module.config, found, loading, module);
  }
  const config = readYaml(found.config, loading);
  return config && buildAgent(config, found, loading);
}

export function buildAgent(
  config: Source,
  found: AgentFiles,
  loading: Loading,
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
    namedAt: placeIn(config, 'name'),
    mentions: assembly.mentions,
    ...(module && { codeFiles: module.files }),
  };
}
