import { resolve } from 'node:path';
import { AgentFinder } from './find-agents';
import { loadAgent, type LoadedAgent } from './load-agent';
import { loadBackends, type NamedBackend } from './load-backends';
import type { LoadContext } from './loading';
import type { Problem, Problems } from './problems';
import type { FileSource } from './reading/file-source';
import { findUnknownAgents, findUnknownBackends } from './unknown-names';

/**
 * Loads the agents at these paths, and runs no code but `*.agent.ts`. One with an error is left out.
 * Agents that `mayBePushed` need no backends.yaml, since the server that gets them has its own.
 */
export function loadAgents(
  paths: string[],
  files: FileSource,
  { mayBePushed = false } = {},
): Problems & { agents: LoadedAgent[]; backends: NamedBackend[] } {
  const problems: Problems = { errors: [], warnings: [] };
  const loading: LoadContext = { ...problems, files };
  const finder = new AgentFinder(loading);
  const found = dedupeByPath(
    paths.flatMap((path) => finder.findAt(path)),
    ({ config }) => config,
  );
  const backendsFiles = dedupeByPath(
    paths.flatMap((path) => finder.findBackendsFile(path) ?? []),
    String,
  );
  const backends = loadBackends(backendsFiles, loading);

  const byName = new Map<string, LoadedAgent>();
  for (const agentFiles of found) {
    const agent = loadAgent(agentFiles, loading);
    if (!agent) continue;
    const { name } = agent.definition;
    const earlier = byName.get(name);
    const unknown = backends
      ? findUnknownBackends(
          agent,
          backends.map(({ name }) => name),
        )
      : [];
    const errors: Problem[] = [];
    (mayBePushed && backendsFiles.length === 0 ? problems.warnings : errors).push(...unknown);
    errors.push(...findUnpricedBackends(agent, backends ?? []));
    if (earlier) {
      const message = `duplicate agent name "${name}": ${earlier.namedAt.file} already has it`;
      errors.push({ ...agent.namedAt, message });
    }
    problems.errors.push(...errors);
    if (errors.length === 0) byName.set(name, agent);
  }
  const agents = [...byName.values()];
  problems.warnings.push(
    ...agents.flatMap((agent) => findUnknownAgents(agent, [...byName.keys()])),
  );
  return { agents, backends: backends ?? [], ...problems };
}

function findUnpricedBackends({ mentions }: LoadedAgent, backends: NamedBackend[]): Problem[] {
  const unpriced = backends.filter(({ backend }) => !backend.price).map(({ name }) => name);
  return mentions
    .filter(({ kind, name }) => kind === 'priced backend' && unpriced.includes(name))
    .map(({ file, line, name }) => ({
      file,
      line,
      message: `budget.usd cannot count the backend "${name}", which has no price. Add "price: { input, output }" to it in backends.yaml`,
    }));
}

/** Paths may overlap, and a file that is reached twice still counts once. */
function dedupeByPath<T>(found: T[], pathOf: (one: T) => string): T[] {
  return [...new Map(found.map((one) => [resolve(pathOf(one)), one])).values()];
}
