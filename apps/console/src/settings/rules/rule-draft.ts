import { splitCommaList } from '../entries';
import type { Rule } from './rule';

/** A rule as its form holds it. What a choice hides is kept, in case the choice is taken back. */
export interface RuleDraft {
  /** Tells React which form is which when one is removed. */
  key: number;
  name: string;
  on: NonNullable<Rule['on']>;
  tools: string;
  when: string;
  action: Rule['action'];
  reason: string;
  by: string;
  quorum: string;
  notRequester: boolean;
  expires: string;
  onExpiry: NonNullable<Rule['on_expiry']>;
}

export function toDraft(rule: Rule, key: number): RuleDraft {
  const tools = rule.tools?.join(', ') ?? '';
  return {
    key,
    name: rule.name ?? '',
    on: rule.on ?? 'tool_call',
    tools: tools === '*' ? '' : tools,
    when: rule.when ?? '',
    action: rule.action,
    reason: rule.reason ?? '',
    by: rule.by?.join(', ') ?? '',
    quorum: String(rule.quorum ?? 1),
    notRequester: rule.not_requester ?? false,
    expires: rule.expires ?? '',
    onExpiry: rule.on_expiry ?? 'deny',
  };
}

export function toRule(draft: RuleDraft): Rule {
  const { on, action, onExpiry } = draft;
  const quorum = Number(draft.quorum || 1);
  const expires = toOptionalText(draft.expires);
  return {
    name: toOptionalText(draft.name),
    ...(on === 'input' ? { on } : { tools: toOptionalList(draft.tools) }),
    when: toOptionalText(draft.when),
    action,
    reason: toOptionalText(draft.reason),
    ...(action === 'ask' && {
      by: toOptionalList(draft.by),
      quorum: quorum === 1 ? undefined : quorum,
      not_requester: draft.notRequester || undefined,
      expires,
      on_expiry: expires && onExpiry === 'fail' ? onExpiry : undefined,
    }),
  };
}

function toOptionalText(text: string): string | undefined {
  return text.trim() || undefined;
}

function toOptionalList(text: string): string[] | undefined {
  return toOptionalText(text) === undefined ? undefined : splitCommaList(text);
}
