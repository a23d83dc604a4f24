import { principalsOf } from '@holdpoint/core';
import { ArrayOverlap, Brackets, type FindOperator, In, IsNull } from 'typeorm';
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

/** The same for conversations and their turns, of the agents that the token may use. */
export function turnsWithinReach(actor: Actor, action: Action) {
  return { ...withinReach(actor, action), ...ofUsableAgents(actor) };
}

export function ofUsableAgents({ limits }: Actor): { agentName?: FindOperator<string> } {
  return limits?.agents ? { agentName: In(limits.agents) } : {};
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
  if (!agentName) return ofRole;
  return new Brackets((runs) => {
    runs
      .where(ofRole)
      .andWhere([{ rootAgentName: IsNull(), agentName }, { rootAgentName: agentName }]);
  });
}
