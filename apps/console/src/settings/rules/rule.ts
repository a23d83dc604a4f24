/** A rule in the keys of docs/guides/approvals.md, as the API gives and takes it. */
export interface Rule {
  name?: string;
  on?: 'tool_call' | 'input';
  tools?: string[];
  when?: string;
  action: 'ask' | 'deny';
  reason?: string;
  by?: string[];
  quorum?: number;
  not_requester?: boolean;
  expires?: string;
  on_expiry?: 'deny' | 'fail';
}

/** What is wrong with a list, by the place of each rule and then by key. */
export interface RuleProblems {
  byRule: Map<number, Partial<Record<string, string>>>;
  /** Those that are about no one key. */
  general: string[];
}

/** The API refuses a list with one line for each fault, such as `rules.2.by.0: must be …`. */
export function parseRuleProblems(message = ''): RuleProblems {
  const problems: RuleProblems = { byRule: new Map(), general: [] };
  for (const line of message.split('\n').filter(Boolean)) {
    const [, place, key, text] = /^rules\.(\d+)\.(\w+)(?:\.\d+)?: (.+)$/.exec(line) ?? [];
    if (!key || !text) {
      problems.general.push(line);
      continue;
    }
    const sentence = text.charAt(0).toUpperCase() + text.slice(1);
    problems.byRule.set(Number(place), { [key]: sentence, ...problems.byRule.get(Number(place)) });
  }
  return problems;
}
