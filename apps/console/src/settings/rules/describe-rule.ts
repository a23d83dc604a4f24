import { describeApprover } from '../../holds/describe-hold';
import { formatEither } from '../../ui/format';
import type { Rule } from './rule';

const UNITS: Partial<Record<string, string>> = {
  d: 'day',
  h: 'hour',
  m: 'minute',
  s: 'second',
  ms: 'millisecond',
};

/** "Holds every call to refund" */
export function describeScope({ action, on, tools = ['*'], when }: Rule): string {
  const verb = action === 'deny' ? 'Denies' : 'Holds';
  const amount = when ? 'a' : 'every';
  if (on === 'input') return `${verb} ${amount} message to an agent`;
  const names = tools.includes('*')
    ? 'any tool'
    : formatEither(tools.map((name) => (name.includes('*') ? `a tool named like ${name}` : name)));
  return `${verb} ${amount} call to ${names}`;
}

/** "Needs 2 approvals from the group finance. …" */
export function describeApproval(rule: Rule): string {
  if (rule.action === 'deny') return 'Nobody is asked.';
  const { by, quorum = 1, not_requester: notRequester, expires } = rule;
  const usual = ['an owner', 'an admin', ...(notRequester ? [] : ['whoever started the run'])];
  const who = formatEither(by?.map(describeApprover) ?? usual);
  const ending = rule.on_expiry === 'fail' ? 'the run fails' : 'it is denied';
  return [
    quorum === 1 ? `Needs approval from ${who}.` : `Needs ${quorum} approvals, each from ${who}.`,
    notRequester && 'Whoever started the run cannot approve.',
    expires && `If undecided after ${describeDuration(expires)}, ${ending}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function describeDuration(duration: string): string {
  const [, amount, symbol = ''] = /^(\d+)([a-z]+)$/.exec(duration) ?? [];
  const unit = UNITS[symbol];
  return unit
    ? Number(amount).toLocaleString('en', { style: 'unit', unit, unitDisplay: 'long' })
    : duration;
}
