import { closest } from 'fastest-levenshtein';
import type { LoadedAgent } from './load-agent';
import type { Problem } from './problems';
import { DEMO } from './schema/executor';

export function findUnknownBackends(agent: LoadedAgent, known: string[]): Problem[] {
  const advice =
    known.length > 0
      ? `Use one of ${[...known, DEMO].join(', ')}`
      : 'There is no backends.yaml at the top of the agents path';
  return findUnknownNames(agent, 'backend', known).map(({ file, line }) => ({
    file,
    line,
    message: `executor.backend: unknown backend. ${advice}`,
  }));
}

/** Not an error, since an organization may publish an agent of that name. */
export function findUnknownAgents(agent: LoadedAgent, known: string[]): Problem[] {
  const others = known.filter((name) => name !== agent.definition.name);
  return findUnknownNames(agent, 'agent', known).map(({ file, line, name }) => {
    const advice =
      others.length > 0
        ? `The nearest name is "${closest(name.slice(0, 64), others)}"`
        : 'No other agent is among these files';
    return { file, line, message: `unknown agent. ${advice}` };
  });
}

function findUnknownNames({ mentions }: LoadedAgent, kind: 'backend' | 'agent', known: string[]) {
  return mentions.filter((mention) => mention.kind === kind && !known.includes(mention.name));
}
