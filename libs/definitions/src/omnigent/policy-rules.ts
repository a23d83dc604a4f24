import { isTypoOf } from '@holdpoint/config';
import type { Rule, ToolDefinition } from '@holdpoint/core';
import { distance } from 'fastest-levenshtein';
import { getSourcePart, getPlace, type Source } from '../loading';
import { type Problems, refuse, warn } from '../problems';
import type { AgentKeys } from '../schema/agent';
import { warnOfUnsupportedKeys } from './unsupported-features';
import type { Policy } from './policy-schema';

/** The rules that do exactly what an agent's fixed-action policies do in Omnigent. */
export function toPolicyRules(
  agent: AgentKeys,
  source: Source,
  tools: ToolDefinition[],
  problems: Problems,
): Rule[] {
  const toSectionRules = (policies: AgentKeys['policies'], section: Source) =>
    Object.entries(policies ?? {}).flatMap(([name, policy]) => {
      const place = getPlace(section, name);
      const fault =
        findPolicyFault(policy) ?? findPolicyGap(policy) ?? findMisspeltTool(policy, tools);
      if (fault) {
        refuse(problems, place, fault);
        return [];
      }
      warnOfUnsupportedKeys(getSourcePart(section, name), problems);
      for (const message of listPolicyWarnings(policy, tools)) warn(problems, place, message);
      return toRules(policy, tools);
    });
  return [
    ...toSectionRules(agent.policies, getSourcePart(source, 'policies')),
    ...toSectionRules(agent.guardrails?.policies, getSourcePart(source, 'guardrails', 'policies')),
  ];
}

function findPolicyFault({ action, phases, tools, on }: Policy): string | undefined {
  if (action === 'allow') return undefined;
  if (phases.length === 0) {
    // What is denied at its start reaches no later phase.
    const isExact = action === 'deny' && (tools.length > 0 || on.length === 0);
    return isExact
      ? undefined
      : 'without "on_phases" this policy acts on every phase, whatever "on" says. Set it to request, tool_call or both';
  }
  const isUnreached = (phase: string) =>
    phase === 'tool_result' && action === 'deny' && phases.includes('tool_call');
  return phases.every((phase) => phase === 'request' || phase === 'tool_call' || isUnreached(phase))
    ? undefined
    : '"on_phases" can be enforced only for request and tool_call, and it would be unsafe to ignore a guard';
}

/** A policy may name a tool of Omnigent's own, which is harmless. One that nearly fits is not. */
function findMisspeltTool(policy: Policy, tools: ToolDefinition[]): string | undefined {
  if (policy.action === 'allow') return undefined;
  const known = tools.flatMap((tool) =>
    tool.type === 'mcp'
      ? (tool.allowed ?? []).flatMap((name) => [name, `${tool.name}__${name}`])
      : tool.name,
  );
  const strangers = policy.tools.filter((name) => !known.includes(name) && !isOffered(name, tools));
  const meant = known.find((name) =>
    strangers.some((typed) => isTypoOf(name, typed) || distance(name, typed) === 1),
  );
  return meant && `"on_tools" names a tool that the agent lacks. Did you mean "${meant}"?`;
}

function toRules(policy: Policy, tools: ToolDefinition[]): Rule[] {
  const { action, reason } = policy;
  if (action === 'allow') return [];
  const verdict = { action, ...(reason !== '' && { reason }) };
  const names = policy.tools.flatMap((name) => [name, ...listAliases(name, tools)]);
  const rules: Rule[] = [];
  // A message has no tool's name, so a policy for some tools never acts on one.
  if (matchesFilter(policy.phases, 'request') && names.length === 0)
    rules.push({ on: 'input', tools: [], ...verdict });
  if (matchesFilter(policy.phases, 'tool_call')) {
    rules.push({ on: 'tool_call', tools: names.length > 0 ? names : ['*'], ...verdict });
  }
  return rules;
}

/** A policy may know an MCP tool by the server's own name for it. */
function listAliases(name: string, tools: ToolDefinition[]): string[] {
  if (isOffered(name, tools)) return [];
  const servers = tools.filter((tool) => tool.type === 'mcp');
  if (servers.some(({ allowed }) => !allowed)) return [`*__${name}`];
  return servers
    .filter(({ allowed }) => allowed?.includes(name))
    .map((server) => `${server.name}__${name}`);
}

function isOffered(name: string, tools: ToolDefinition[]): boolean {
  return tools.some((tool) =>
    tool.type === 'mcp'
      ? name.startsWith(`${tool.name}__`) &&
        matchesFilter(tool.allowed ?? [], name.slice(tool.name.length + 2))
      : tool.name === name,
  );
}

function listPolicyWarnings(policy: Policy, tools: ToolDefinition[]): string[] {
  if (policy.action === 'allow') return [];
  return policy.tools
    .filter(
      (name) =>
        !isOffered(name, tools) && listAliases(name, tools).every((alias) => alias.startsWith('*')),
    )
    .map(
      (name) =>
        `this policy names the tool ${JSON.stringify(name)}, which the agent does not declare`,
    );
}

/** A policy that guards less than it reads as guarding. */
function findPolicyGap({ action, phases, tools, on }: Policy): string | undefined {
  if (action === 'allow') return undefined;
  if (tools.length > 0 && !matchesFilter(phases, 'tool_call')) {
    return 'this policy would never act: it has "on_tools", but "on_phases" lacks tool_call';
  }
  const isCovered = (selector: string) => {
    const [phase = '', tool] = selector.split(':');
    return matchesFilter(phases, phase) && (tool === undefined || matchesFilter(tools, tool));
  };
  return on.every(isCovered)
    ? undefined
    : '"on" names more than "on_phases" and "on_tools", which alone decide. Make them agree';
}

function matchesFilter(filter: string[], name: string): boolean {
  return filter.length === 0 || filter.includes(name);
}
