import { Hand, MessageCircleQuestion, MessageSquare, Repeat, TriangleAlert } from 'lucide-react';
import { formatEither } from '../ui/format';
import type { Terms } from './hold';

export const HOLD_KINDS = {
  TOOL_CALL: { label: 'Approval', tone: 'accent', Icon: Hand },
  IN_DOUBT: { label: 'In doubt', tone: 'warning', Icon: TriangleAlert },
  REPEAT: { label: 'Repeat', tone: 'warning', Icon: Repeat },
  QUESTION: { label: 'Question', tone: 'accent', Icon: MessageCircleQuestion },
  INPUT: { label: 'Message', tone: 'accent', Icon: MessageSquare },
} as const satisfies Record<Terms['kind'], object>;

export function headlineOf(
  {
    kind,
    reason,
    toolName,
    subAgentName,
    sentAt,
  }: Pick<Terms, 'kind' | 'reason' | 'toolName' | 'subAgentName' | 'sentAt'>,
  agentName: string,
): string {
  const agent = `The ${subAgentName ?? agentName} agent`;
  const tool = `“${toolName ?? ''}”`;
  switch (kind) {
    case 'TOOL_CALL':
      return reason ?? `${agent} wants to use ${tool}`;
    case 'IN_DOUBT':
      return sentAt ? `Did ${tool} go through?` : `Has ${tool} already happened?`;
    case 'REPEAT':
      return `${agent} wants to repeat ${tool}`;
    case 'QUESTION':
      return `${agent} has a question`;
    case 'INPUT':
      return reason ?? `${agent} may read this message only if it is approved`;
  }
}

/** "an owner or someone in finance, but not ada@example.com, who asked" */
export function approversOf(
  rule: Pick<Terms['rules'][number], 'by' | 'notRequester'>,
  requester: string,
): string {
  const usual = ['an owner', 'an admin', ...(rule.notRequester ? [] : [requester])];
  const who = formatEither(rule.by?.map(approverInWords) ?? usual);
  return rule.notRequester ? `${who}, but not the person who asked` : who;
}

/** Everyone whose approval a hold still lacks. */
export function awaitedApprovers({ rules }: Terms, requester: string): string {
  const unmet = rules.filter(({ approvals, quorum }) => approvals < quorum);
  const asked = rules.length > 0 ? unmet : [{ by: null, notRequester: false }];
  return [...new Set(asked.map((rule) => approversOf(rule, requester)))].join('; and for ');
}

export function approverInWords(approver: string): string {
  const name = approver.slice(approver.indexOf(':') + 1);
  if (approver.startsWith('id:')) return 'the person who asked';
  if (approver.startsWith('role:')) return `${name === 'member' ? 'a' : 'an'} ${name}`;
  return approver.startsWith('group:') ? `someone in ${name}` : name;
}
