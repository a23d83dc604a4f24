import type { Rule } from '../agent/definition';
import type { Person } from '../person';
import { isApproverOf } from './approvers';

const OWNERS_AND_ADMINS = ['role:owner', 'role:admin'];

/** The rules that name a tool, and those of them that hold the call at hand. */
interface Guards {
  naming: Rule[];
  holding: Rule[];
  requester: Person;
}

/**
 * Who decides a doubt or a repeat: the approvers of every rule that names the tool, and owners and
 * admins. The requester, who may be the one that is paid, counts only where the rules let them.
 */
export function toReviewRule(toolName: string, guards: Guards): Rule {
  const { naming, holding } = guards;
  const rule: Rule = {
    name: `doubts and repeats of ${toolName}`,
    on: 'tool_call',
    tools: [toolName],
    action: 'ask',
  };
  return openToReviewers(rule, holding.length > 0 ? holding : naming, guards);
}

/** For another attempt at a call that these rules have approved once. Each keeps its quorum. */
export function toReviewRules(toolName: string, guards: Guards): Rule[] {
  if (guards.holding.length > 0) {
    return guards.holding.map((rule) => openToReviewers(rule, [rule], guards));
  }
  return guards.naming.length > 0 ? [toReviewRule(toolName, guards)] : [];
}

function openToReviewers(rule: Rule, deciding: Rule[], { naming, requester }: Guards): Rule {
  const asking = deciding.filter(({ action }) => action === 'ask');
  const notRequester = !asking.every((each) =>
    isApproverOf({ rules: [each] }, requester, requester),
  );
  const named = [...naming, ...deciding].flatMap(({ by = [] }) => by);
  // Only a rule without `by` admits the requester as such.
  const admitsRequester = !notRequester && asking.some(({ by }) => !by);
  const by = [...named, ...OWNERS_AND_ADMINS, ...(admitsRequester ? [`id:${requester.id}`] : [])];
  return {
    ...rule,
    by: named.length === 0 && asking.length > 0 ? undefined : [...new Set(by)],
    notRequester: notRequester || undefined,
    isReview: true,
  };
}
