import { principalsOf } from '@holdpoint/core';
import { ArrayOverlap, Brackets, type FindOperator, In, IsNull, Raw } from 'typeorm';
import type { Actor } from './actor';
import { type Action, authorize, reachOf, type Resource } from './permissions';

/**
 * The column values that a row must have for the actor to do this to it: `can`, as a `WHERE`.
 * Being named by a hold does not count here, so it opens no conversation.
 */
export function withinReach(
  actor: Actor,
  action: Action,
): Pick<Resource, 'organizationId' | 'userId'> {
  authorize(actor, action);
  const { organizationId, user } = actor;
  return reachOf(actor, action) === 'all'
    ? { organizationId }
    : { organizationId, userId: user.id };
}

/** The same for conversations and their turns, within the limits of a member token. */
export function turnsWithinReach(actor: Actor, action: Action) {
  return { ...withinReach(actor, action), ...ofUsableAgents(actor), ...ofPinnedContext(actor) };
}

/** Those of them that the actor began, whatever else their role reaches. */
export function ownTurnsWithinReach(actor: Actor) {
  return { ...turnsWithinReach(actor, 'agent:run:get'), userId: actor.user.id };
}

/** The same for runs, with those where a hold names the actor. */
export function runsWithinReach(actor: Actor, action: Action): Brackets {
  const reach = withinReach(actor, action);
  const ofRole = new Brackets((runs) => {
    runs.where(reach);
    if (reachOf(actor, action) !== 'named') return;
    const named = ArrayOverlap(principalsOf(actor.user));
    runs.orWhere({ organizationId: actor.organizationId, named });
  });
  const { agentName } = ofUsableAgents(actor);
  const { context } = ofPinnedContext(actor);
  return new Brackets((runs) => {
    runs.where(ofRole);
    if (agentName)
      runs.andWhere([{ rootAgentName: IsNull(), agentName }, { rootAgentName: agentName }]);
    if (context) runs.andWhere({ context });
  });
}

function ofUsableAgents({ limits }: Actor): { agentName?: FindOperator<string> } {
  return limits?.agents ? { agentName: In(limits.agents) } : {};
}

/** `@>` can use an index, but accepts a part of a list or an object. `||` compares whole values. */
function ofPinnedContext({ limits }: Actor): { context?: FindOperator<never> } {
  if (!limits?.context || Object.keys(limits.context).length === 0) return {};
  const hasPinned = (column: string) =>
    `(${column} @> CAST(:pinned AS jsonb) AND ${column} || CAST(:pinned AS jsonb) = ${column})`;
  return {
    context: Raw(hasPinned, { pinned: JSON.stringify(limits.context) }) as FindOperator<never>,
  };
}
