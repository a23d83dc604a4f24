import { listPrincipals } from '@holdpoint/core';
import { ArrayOverlap, Brackets, type FindOperator, In, IsNull, Raw } from 'typeorm';
import type { Actor } from './actor';
import { type Action, authorize, getAccessScope, type Resource } from './permissions';

/**
 * The column values that a row must have for the actor to do this to it: `can`, as a `WHERE`.
 * Being named by a hold does not count here, so it opens no conversation.
 */
export function buildAccessFilter(
  actor: Actor,
  action: Action,
): Pick<Resource, 'organizationId' | 'userId'> {
  authorize(actor, action);
  const { organizationId, user } = actor;
  return getAccessScope(actor, action) === 'all'
    ? { organizationId }
    : { organizationId, userId: user.id };
}

/** The same for conversations and their turns, within the limits of a member token. */
export function buildTurnAccessFilter(actor: Actor, action: Action) {
  return {
    ...buildAccessFilter(actor, action),
    ...buildUsableAgentFilter(actor),
    ...buildPinnedContextFilter(actor),
  };
}

/** Those of them that the actor began, whatever else their role reaches. */
export function buildOwnTurnFilter(actor: Actor) {
  return { ...buildTurnAccessFilter(actor, 'agent:run:get'), userId: actor.user.id };
}

/** The same for runs, with those where a hold names the actor. */
export function buildRunAccessFilter(actor: Actor, action: Action): Brackets {
  const reach = buildAccessFilter(actor, action);
  const ofRole = new Brackets((runs) => {
    runs.where(reach);
    if (getAccessScope(actor, action) !== 'named') return;
    const named = ArrayOverlap(listPrincipals(actor.user));
    runs.orWhere({ organizationId: actor.organizationId, named });
  });
  const { agentName } = buildUsableAgentFilter(actor);
  const { context } = buildPinnedContextFilter(actor);
  return new Brackets((runs) => {
    runs.where(ofRole);
    if (agentName)
      runs.andWhere([{ rootAgentName: IsNull(), agentName }, { rootAgentName: agentName }]);
    if (context) runs.andWhere({ context });
  });
}

function buildUsableAgentFilter({ limits }: Actor): { agentName?: FindOperator<string> } {
  return limits?.agents ? { agentName: In(limits.agents) } : {};
}

/** `@>` can use an index, but accepts a part of a list or an object. `||` compares whole values. */
function buildPinnedContextFilter({ limits }: Actor): { context?: FindOperator<never> } {
  if (!limits?.context || Object.keys(limits.context).length === 0) return {};
  const hasPinned = (column: string) =>
    `(${column} @> CAST(:pinned AS jsonb) AND ${column} || CAST(:pinned AS jsonb) = ${column})`;
  return {
    context: Raw(hasPinned, { pinned: JSON.stringify(limits.context) }) as FindOperator<never>,
  };
}
