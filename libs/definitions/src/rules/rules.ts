import {
  matchesGlob,
  canMatchServerTool,
  listConditionReads,
  type Rule,
  type ToolDefinition,
  LIMITS,
  Refusal,
  refuseLargerThan,
  type Json,
} from '@holdpoint/core';
import { closest } from 'fastest-levenshtein';
import { getSourcePart, getPlace, type Source } from '../loading';
import { check } from '../schema/check';
import { type Problems, refuse, warn, readOrReport } from '../problems';
import { type RuleKeys, rulesSchema } from '../schema/rule';
import { listTemplateArguments, canTakeArgument, findImpossibleComparisons } from './tool-checks';
import { parseYaml } from '../reading/parse-yaml';
import { formatDuration } from '../schema/duration';
import { mapping } from '../schema/primitives';

export function buildApprovalRule(
  keys: RuleKeys,
  tool: ToolDefinition,
  source: Source,
  problems: Problems,
): Rule {
  checkArguments(keys, [tool], getSourcePart(source, 'approval'), problems);
  const name = tool.type === 'mcp' ? `${tool.name}__*` : tool.name;
  return toRule({ ...keys, tools: [name] }, `approval of ${tool.name}`);
}

export function buildListedRules(
  agent: { name: string; rules: RuleKeys[]; tools: ToolDefinition[] },
  config: Source,
  problems: Problems,
): Rule[] {
  return agent.rules.map((keys, at) => {
    const source = getSourcePart(config, 'rules', String(at));
    const rule = toRule(keys, `rule ${at + 1} of ${agent.name}`);
    for (const [position, glob] of (keys.tools ?? []).entries()) {
      if (agent.tools.some((tool) => canMatchTool(glob, tool))) continue;
      const message = `this rule names no tool of the agent. ${formatGlobAdvice(glob, agent.tools)}`;
      refuse(problems, getPlace(source, 'tools', position), message);
    }
    const ruled = agent.tools.filter((tool) => rule.tools.some((glob) => canMatchTool(glob, tool)));
    if (ruled.length > 0) checkArguments(keys, ruled, source, problems);
    return rule;
  });
}

/** Without an allow list, a server's tools are known only once it has listed them. */
function canMatchTool(glob: string, tool: ToolDefinition): boolean {
  if (tool.type !== 'mcp') return matchesGlob(glob, tool.name);
  if (!tool.allowed) return canMatchServerTool(glob, tool.name);
  return tool.allowed
    .flatMap((name) => [name, name.replace(/[^\w-]/g, '_')])
    .some((name) => matchesGlob(glob, `${tool.name}__${name}`));
}

function formatGlobAdvice(glob: string, tools: ToolDefinition[]): string {
  const names = tools.flatMap((tool) =>
    tool.type === 'mcp'
      ? (tool.allowed ?? ['*']).map((name) => `${tool.name}__${name}`)
      : tool.name,
  );
  return names.length > 0 ? `The nearest name is "${closest(glob, names)}"` : 'It has no tools';
}

/** Behind `has(…)`, a misspelt argument would let every call through. */
function checkArguments(
  { when = 'true', reason = '' }: RuleKeys,
  tools: ToolDefinition[],
  source: Source,
  problems: Problems,
): void {
  const { arguments: read, tested } = listConditionReads(when);
  for (const message of findImpossibleComparisons(when, tools)) {
    refuse(problems, getPlace(source, 'when'), message);
  }
  for (const path of read) {
    const name = path.join('.');
    const undeclaring = tools.filter((tool) => !canTakeArgument(tool, ...path));
    if (!undeclaring[0]) continue;
    const message = `"when" reads args.${name}, which tool "${undeclaring[0].name}" does not declare`;
    if (undeclaring.length === tools.length) refuse(problems, getPlace(source, 'when'), message);
    else if (!tested.includes(path[0] ?? '')) {
      const advice = 'A condition that fails matches. Test for it with has(…)';
      warn(problems, getPlace(source, 'when'), `${message}. ${advice}`);
    }
  }
  for (const name of new Set(listTemplateArguments(reason))) {
    if (tools.some((tool) => canTakeArgument(tool, name))) continue;
    const message = `"reason" uses {{args.${name}}}, which no tool of this rule declares`;
    warn(problems, getPlace(source, 'reason'), message);
  }
}

/** A rule that names no tool is for all of them. */
function toRule(keys: RuleKeys, defaultName: string): Rule {
  const {
    name = defaultName,
    on = 'tool_call',
    tools = ['*'],
    when,
    action,
    reason,
    by,
    quorum,
  } = keys;
  return {
    name,
    on,
    tools: on === 'input' ? [] : tools,
    ...(when !== undefined && { when }),
    action,
    ...(reason !== undefined && { reason }),
    ...(by && { by }),
    ...(quorum !== undefined && { quorum }),
    ...(keys.not_requester && { notRequester: true }),
    ...(keys.expires !== undefined && { expiresMs: keys.expires }),
    ...(keys.on_expiry && { onExpiry: keys.on_expiry }),
  };
}

const schema = mapping({ rules: rulesSchema });

function getDefaultName(at: number): string {
  return `rule ${at + 1} of the organization`;
}

/** Takes what an agent's file would have under `rules`, and refuses it whole for any fault. */
export function parseOrganizationRules(written: Json): Rule[] {
  const text = JSON.stringify({ rules: written });
  refuseLargerThan(LIMITS.organizationRulesBytes, 'rules', text);
  const problems: Problems = { errors: [], warnings: [] };
  const keys = readOrReport(problems, '', () =>
    check(schema, { file: '', root: parseYaml(text) }, problems),
  );
  if (!keys) throw new Refusal('INVALID', problems.errors.map(({ message }) => message).join('\n'));
  return keys.rules.map((rule, at) => ({
    ...toRule(rule, getDefaultName(at)),
    source: 'organization',
  }));
}

/** In the keys that `parseOrganizationRules` takes, so that they can be changed and sent back. */
export function serializeRules(rules: Rule[]): object[] {
  return rules.map(({ name, on, tools, when, action, reason, by, quorum, ...rule }, at) => ({
    name: name === getDefaultName(at) ? undefined : name,
    ...(on === 'input' ? { on } : { tools }),
    ...{ when, action, reason, by, quorum },
    not_requester: rule.notRequester,
    expires: rule.expiresMs && formatDuration(rule.expiresMs),
    on_expiry: rule.onExpiry,
  }));
}
