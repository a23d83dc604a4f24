import type { Rule } from '../agent/definition';
import type { Hold } from '../journal/hold';
import { isSamePerson, type Person, toIdentities } from '../person';
import { isOverdue } from './expiry';

export type Requirement = Pick<Rule, 'by' | 'quorum' | 'notRequester'>;

/** Who may still vote under one requirement. Plain data, so that SQL can ask the same question. */
export interface EligibleApprovers {
  principals: string[];
  /** The identities of people who do not count. */
  excluded: string[];
}

/** Every name by which a rule can mean this person. A viewer has none. */
export function listPrincipals({ id, email, role, groups, external }: Person): string[] {
  if (role === 'VIEWER') return [];
  const names = [
    `id:${id}`,
    // Another product's user may have typed in any address.
    ...(external ? [] : [`user:${email}`]),
    `role:${role}`,
    ...groups.map((name) => `group:${name}`),
  ];
  return names.map((name) => name.toLowerCase());
}

/** A hold that no rule asked for, such as a question, needs one approval of the usual kind. */
export function listRequirements({ rules }: Pick<Hold, 'rules'>): Requirement[] {
  return rules.length > 0 ? rules : [{}];
}

export function findEligibleApprovers(
  { by, notRequester }: Requirement,
  requester: Person,
): EligibleApprovers {
  return {
    principals: by?.map((name) => name.toLowerCase()) ?? [
      'role:owner',
      'role:admin',
      `id:${requester.id}`,
    ],
    excluded: notRequester ? toIdentities(requester) : [],
  };
}

function isEligibleApprover(requirement: Requirement, person: Person, requester: Person): boolean {
  const { principals, excluded } = findEligibleApprovers(requirement, requester);
  return (
    !toIdentities(person).some((identity) => excluded.includes(identity)) &&
    listPrincipals(person).some((name) => principals.includes(name))
  );
}

export function isApproverOf(
  hold: Pick<Hold, 'rules'>,
  person: Person,
  requester: Person,
): boolean {
  return listRequirements(hold).some((requirement) =>
    isEligibleApprover(requirement, person, requester),
  );
}

export function hasVoted({ votes }: Hold, person: Person): boolean {
  return votes.some((voter) => isSamePerson(voter, person));
}

export function canDecideNow(hold: Hold, person: Person, requester: Person, now: number): boolean {
  const isOpen = !hold.settlement && !isOverdue(hold, now);
  return isOpen && !hasVoted(hold, person) && isApproverOf(hold, person, requester);
}

export function countApprovals(
  requirement: Requirement,
  votes: Person[],
  requester: Person,
): number {
  const admitted = votes.filter((voter) => isEligibleApprover(requirement, voter, requester));
  return new Set(admitted.map(({ email }) => email.toLowerCase())).size;
}

/** The largest quorum. Rules that name different people can need more between them. */
export function countApprovalsNeeded(hold: Pick<Hold, 'rules'>): number {
  return Math.max(...listRequirements(hold).map(({ quorum = 1 }) => quorum));
}

/** Every rule must be met, and one approval counts for each rule that admits its author. */
export function isMet(hold: Pick<Hold, 'rules'>, votes: Person[], requester: Person): boolean {
  return listRequirements(hold).every(
    (rule) => countApprovals(rule, votes, requester) >= (rule.quorum ?? 1),
  );
}

/** Whether any one owner meets the hold. An organization always has one. */
export function isConfirmation({ rules }: Pick<Hold, 'rules'>): boolean {
  return rules.every(({ by, quorum = 1, notRequester }) => !by && quorum === 1 && !notRequester);
}

/** Whether the hold would be met if each of these members who has not yet voted approved it. */
export function canBeMet(hold: Hold, members: Person[], requester: Person): boolean {
  const others = members.filter((member) => !hasVoted(hold, member));
  return isMet(hold, [...hold.votes, ...others], requester);
}
