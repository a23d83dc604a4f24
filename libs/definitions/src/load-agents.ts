import { resolve } from 'node:path';
import { AgentFinder } from './find-agents';
import { loadAgent, type LoadedAgent } from './load-agent';
import type { Problems } from './problems';
import type { FileSource } from './reading/file-source';

/** Loads the agents at these paths and runs none of their code. One with an error is left out. */
export function loadAgents(
  paths: string[],
  files: FileSource,
): Problems & { agents: LoadedAgent[] } {
  const problems: Problems = { errors: [], warnings: [] };
  const finder = new AgentFinder(files, problems);
  const found = paths.flatMap((path) => finder.at(path));
  // Paths may overlap, and a file that is reached twice is still one agent.
  const distinct = new Map(found.map((agent) => [resolve(agent.config), agent]));

  const byName = new Map<string, LoadedAgent>();
  for (const agentFiles of distinct.values()) {
    const agent = loadAgent(agentFiles, files, problems);
    if (!agent) continue;
    const { name } = agent.definition;
    const earlier = byName.get(name);
    if (earlier) {
      const message = `duplicate agent name "${name}": ${earlier.namedAt.file} already has it`;
      problems.errors.push({ ...agent.namedAt, message });
    } else {
      byName.set(name, agent);
    }
  }
  return { agents: [...byName.values()], ...problems };
}
