import type { Actor } from '@holdpoint/tenancy';

export interface RequestContext {
  actor: Actor;
}
