import type { Rule } from '../agent/definition';
import { fillTemplate } from '../agent/template';
import type { RunIdentity } from '../agent/tool';
import type { JsonObject } from '../json';

type Subject =
  { on: 'input' } | { on: 'tool_call'; toolName: string; aliases?: string[]; args: JsonObject };

type Verdict = { action: 'pass' } | { action: Rule['action']; reason?: string };

/** A matching `deny` wins over any `ask`. */
export function verdictOn(subject: Subject, rules: Rule[], run: RunIdentity): Verdict {
  const names = subject.on === 'input' ? [] : [subject.toolName, ...(subject.aliases ?? [])];
  const matching = rules.filter(
    (rule) =>
      rule.on === subject.on &&
      (subject.on === 'input' ||
        rule.tools.some((glob) => names.some((name) => matchesGlob(glob, name)))),
  );
  const rule = matching.find(({ action }) => action === 'deny') ?? matching[0];
  if (!rule) return { action: 'pass' };
  const args = subject.on === 'input' ? {} : subject.args;
  return { action: rule.action, reason: rule.reason && fillTemplate(rule.reason, run, args) };
}

/** `*` stands for any characters. Linear, so that no pattern can stall a worker. */
export function matchesGlob(glob: string, name: string): boolean {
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
