import { principalsOf } from '@holdpoint/core';
import { ArrayOverlap, Brackets } from 'typeorm';
import type { Actor } from './actor';
import { type Action, authorize, reachOf, type Resource } from './permissions';

/**
 * The column values that a row must have for the actor to do this to it: `can`, as a `WHERE`.
 * Being named by a hold does not count here, so it opens no conversation.
 */
export function withinReach(actor: Actor, action: Action): Omit<Resource, 'named'> {
  authorize(actor, action);
  const { organizationId, user } = actor;
  return reachOf(actor, action) === 'all'
    ? { organizationId }
    : { organizationId, userId: user.id };
}

/** The same for runs, with those where a hold names the actor. */
export function runsWithinReach(actor: Actor, action: Action): Brackets {
  const reach = withinReach(actor, action);
  return new Brackets((runs) => {
    runs.where(reach);
    if (reachOf(actor, action) !== 'named') return;
    const named = ArrayOverlap(principalsOf(actor.user));
    runs.orWhere({ organizationId: actor.organizationId, named });
  });
}
