import type { AgentDefinition } from '@holdpoint/core';
import { buildAgent, createStandaloneDependencies } from '@holdpoint/tools';

/** Loads the modules of these agents and of those inside them, and says what is wrong with any. */
export async function loadCode(
  agents: { definition: AgentDefinition; folder: string }[],
): Promise<string[]> {
  const problems: string[] = [];
  for (const { definition, folder } of agents) {
    const tools = definition.tools.filter((tool) => tool.type === 'function' && tool.module);
    const dependencies = createStandaloneDependencies(folder);
    const { missing } = await buildAgent({ ...definition, tools }, dependencies);
    const inside = definition.tools.flatMap((tool) =>
      tool.type === 'agent' && typeof tool.agent !== 'string'
        ? { definition: tool.agent, folder }
        : [],
    );
    problems.push(
      ...missing.map(({ name, cause }) => `${definition.name}: ${name}: ${cause}`),
      ...(await loadCode(inside)),
    );
  }
  return problems;
}
