import type { Actor } from './actor';
import { type Action, authorize, reachOf, type Resource } from './permissions';

/** The column values that a row must have for the actor to do this to it: `can`, as a `WHERE`. */
export function withinReach(actor: Actor, action: Action): Resource {
  authorize(actor, action);
  const { organizationId, user } = actor;
  return reachOf(actor, action) === 'all'
    ? { organizationId }
    : { organizationId, userId: user.id };
}
