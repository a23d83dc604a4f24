import {
  matchesGlob,
  canMatchServerTool,
  type AgentDefinition,
  type Rule,
  type ToolDefinition,
} from '@holdpoint/core';

/** What people are shown of an agent. Each field is named, so no address, header or key comes along. */
export function toOutline(definition: AgentDefinition, organizationRules: Rule[]) {
  const { description, prompt, backend, backendName, skills, maxSteps } = definition;
  const rules = [...definition.rules, ...organizationRules];
  return {
    description,
    prompt,
    model: backend?.api === 'demo' ? undefined : backend?.model,
    backend: backend?.api === 'demo' ? 'demo' : backendName,
    maxSteps,
    skills: skills.map(({ name }) => name),
    tools: definition.tools.map((tool) => ({
      name: tool.name,
      type: tool.type.toUpperCase(),
      description: tool.description,
      effect: 'effect' in tool ? tool.effect?.toUpperCase() : undefined,
      isGuarded: rules.some((rule) => rule.tools.some((glob) => canCoverTool(glob, tool))),
    })),
    rules: rules.map((rule) => ({
      name: rule.name,
      source: rule.source === 'organization' ? 'ORGANIZATION' : 'AGENT',
      tools: rule.tools,
      when: rule.inCode ? 'needsApproval(args)' : rule.when,
      action: rule.action.toUpperCase(),
      reason: rule.reason,
      by: rule.by,
      quorum: rule.quorum ?? 1,
      notRequester: rule.notRequester ?? false,
      expiresInSeconds: rule.expiresMs && rule.expiresMs / 1000,
    })),
  };
}

/** Only an MCP server knows its tools, so it is enough that a pattern fits the server's name. */
function canCoverTool(glob: string, tool: ToolDefinition): boolean {
  if (tool.type !== 'mcp') return matchesGlob(glob, tool.name);
  if (!tool.allowed) return canMatchServerTool(glob, tool.name);
  return tool.allowed.some((name) => matchesGlob(glob, `${tool.name}__${name}`));
}
