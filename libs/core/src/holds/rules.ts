import type { Rule, RuledTool } from '../agent/definition';
import { fillTemplate, buildTemplateScope } from '../agent/template';
import type { RunIdentity } from '../agent/tool';
import { toCanonicalJson, type JsonObject } from '../json';
import { createConditionMatcher } from './condition';

const REASON_CHARACTERS = 16_384;

/** A call, or without `tool` the user's message. */
interface Subject {
  tool?: RuledTool;
  args: JsonObject;
  input: string;
}

export interface Verdict {
  action: 'pass' | Rule['action'];
  /** The rule that denies, or all that ask. */
  rules: Rule[];
  /** Those of `rules` that match only because their condition could not be evaluated. */
  unevaluated: Rule[];
  reason?: string;
}

/** The rules that can apply to a tool's calls, or without a tool to the input. */
export function listApplicableRules(tool: RuledTool | undefined, rules: Rule[]): Rule[] {
  if (!tool) return rules.filter(({ on }) => on === 'input');
  const names = [tool.name, ...(tool.aliases ?? [])];
  return rules.filter(
    ({ on, tools }) =>
      on === 'tool_call' && tools.some((glob) => names.some((name) => matchesGlob(glob, name))),
  );
}

/**
 * A matching `deny` wins over any `ask`.
 * @param standing Rules that held the call before, and apply whatever its arguments now are.
 */
export function evaluateRules(
  { tool, args, input }: Subject,
  rules: Rule[],
  run: Pick<RunIdentity, 'user' | 'context'>,
  standing: Rule[] = [],
): Verdict {
  const about = { name: tool?.name ?? '', effect: tool?.effect ?? ('' as const) };
  const user = { externalId: '', organizationExternalId: '', ...run.user };
  const facts = { args, input, tool: about, user, context: run.context };
  const failed = new Set<string | undefined>();
  const matches = createConditionMatcher(facts, (when) => failed.add(when));
  const matching = listApplicableRules(tool, rules).filter(({ when }) => matches(when));
  const denying = matching.find(({ action }) => action === 'deny');
  const deciding = denying ? [denying] : mergeRules(standing, matching);

  const reason = findReason(deciding, buildTemplateScope(run, args));
  const unevaluated = deciding.filter(({ when }) => failed.has(when));
  return { action: deciding[0]?.action ?? 'pass', rules: deciding, unevaluated, reason };
}

function findReason(rules: Rule[], scope: JsonObject): string | undefined {
  const reasons = new Set<string>();
  let room = REASON_CHARACTERS;
  for (const { reason } of rules) {
    const text = reason && fillTemplate(reason, scope, room);
    if (!text || reasons.has(text)) continue;
    reasons.add(text.length > room ? `${text.slice(0, room).toWellFormed()}…` : text);
    if ((room -= text.length) <= 0) break;
  }
  return [...reasons].join('\n') || undefined;
}

/** All of `first`, then each of `more` that is not among them, once. */
export function mergeRules(first: Rule[], more: Rule[]): Rule[] {
  const added = new Map(more.map((rule) => [toCanonicalJson(rule), rule]));
  for (const rule of first) added.delete(toCanonicalJson(rule));
  return [...first, ...added.values()];
}

/**
 * `*` stands for any characters. Linear, so that no pattern can stall a worker. Letter case does
 * not count, since a rule that missed its tool by a capital would guard nothing.
 */
export function matchesGlob(pattern: string, toolName: string): boolean {
  const [glob, name] = [pattern.toLowerCase(), toolName.toLowerCase()];
  const [first = '', ...middle] = glob.split('*');
  const last = middle.pop();
  if (last === undefined) return name === glob;
  if (!name.startsWith(first)) return false;
  let position = first.length;
  for (const piece of middle) {
    position = name.indexOf(piece, position);
    if (position < 0) return false;
    position += piece.length;
  }
  return name.length - position >= last.length && name.endsWith(last);
}

/** Whether a pattern may fit a tool of this MCP server, whose tools are not known yet. */
export function canMatchServerTool(pattern: string, server: string): boolean {
  const prefix = `${server.toLowerCase()}__`;
  const [start = '', ...rest] = pattern.toLowerCase().split('*');
  return start.startsWith(prefix) || (rest.length > 0 && prefix.startsWith(start));
}
