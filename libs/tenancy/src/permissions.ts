import { listPrincipals, Refusal, type Role } from '@holdpoint/core';
import { isDeepStrictEqual } from 'node:util';
import { ArrayOverlap, Brackets, type FindOperator, In, IsNull, Raw } from 'typeorm';
import type { Actor } from './actor';

/**
 * How far a right goes inside the actor's organization. Nothing reaches beyond it.
 * `named` is what is their own, and the runs where the rule of a hold names them.
 */
type AccessScope = 'all' | 'named' | 'own' | 'none';

// prettier-ignore
const PERMISSIONS = {
  'agent:run:list':      { OWNER: 'all', ADMIN: 'all', MEMBER: 'named', VIEWER: 'all' },
  'agent:run:get':       { OWNER: 'all', ADMIN: 'all', MEMBER: 'named', VIEWER: 'all' },
  'agent:run:create':    { OWNER: 'all', ADMIN: 'all', MEMBER: 'all',  VIEWER: 'none' },
  // This only lets a decision be heard. The rules of each hold say whose counts.
  'agent:run:approve':   { OWNER: 'all', ADMIN: 'all', MEMBER: 'named', VIEWER: 'none' },
  'agent:run:cancel':    { OWNER: 'all', ADMIN: 'all', MEMBER: 'own',  VIEWER: 'none' },
  'agent:run:retry':     { OWNER: 'all', ADMIN: 'all', MEMBER: 'own',  VIEWER: 'none' },
  'agent:list':          { OWNER: 'all', ADMIN: 'all', MEMBER: 'all',  VIEWER: 'all' },
  'agent:write':         { OWNER: 'all', ADMIN: 'all', MEMBER: 'none', VIEWER: 'none' },
  'pause:list':          { OWNER: 'all', ADMIN: 'all', MEMBER: 'all',  VIEWER: 'all' },
  'pause:write':         { OWNER: 'all', ADMIN: 'all', MEMBER: 'none', VIEWER: 'none' },
  'pause:everywhere':    'operator',
  'schedule:list':       { OWNER: 'all', ADMIN: 'all', MEMBER: 'own',  VIEWER: 'all' },
  'schedule:write':      { OWNER: 'own', ADMIN: 'own', MEMBER: 'own',  VIEWER: 'none' },
  'schedule:stop':       { OWNER: 'all', ADMIN: 'all', MEMBER: 'own',  VIEWER: 'own' },
  'secret:write':        { OWNER: 'all', ADMIN: 'all', MEMBER: 'none', VIEWER: 'none' },
  'secret:personal':     { OWNER: 'own', ADMIN: 'own', MEMBER: 'own',  VIEWER: 'own' },
  'member:list':         { OWNER: 'all', ADMIN: 'all', MEMBER: 'own',  VIEWER: 'all' },
  'member:write':        { OWNER: 'all', ADMIN: 'all', MEMBER: 'none', VIEWER: 'none' },
  'owner:write':         { OWNER: 'all', ADMIN: 'none', MEMBER: 'none', VIEWER: 'none' },
  'token:create':        { OWNER: 'own', ADMIN: 'own', MEMBER: 'own',  VIEWER: 'own' },
  'token:list':          { OWNER: 'all', ADMIN: 'all', MEMBER: 'own',  VIEWER: 'own' },
  'token:revoke':        { OWNER: 'all', ADMIN: 'all', MEMBER: 'own',  VIEWER: 'own' },
  'audit:export':        { OWNER: 'all', ADMIN: 'all', MEMBER: 'none', VIEWER: 'all' },
  'organization:get':    { OWNER: 'all', ADMIN: 'all', MEMBER: 'all',  VIEWER: 'all' },
  'organization:write':  { OWNER: 'all', ADMIN: 'all', MEMBER: 'none', VIEWER: 'none' },
  'limit:get':           { OWNER: 'all', ADMIN: 'all', MEMBER: 'all',  VIEWER: 'all' },
  'limit:write':         'operator',
  // Operators pick organizations by name, so a tenant that chose its own could pose as another.
  'organization:name':   'operator',
  'member:token':        'operator',
  'queue:manage':        'operator',
} as const satisfies Record<string, Record<Role, AccessScope> | 'operator'>;

export type Action = keyof typeof PERMISSIONS;

/** Whatever its role, a member token can do nothing that outlasts it or spans all agents. */
const OPEN_TO_MEMBER_TOKENS: ReadonlySet<Action> = new Set([
  'agent:run:list',
  'agent:run:get',
  'agent:run:create',
  'agent:run:approve',
  'agent:run:cancel',
  'agent:run:retry',
  'agent:list',
  'secret:personal',
  'member:list',
  'organization:get',
]);

export interface Resource {
  organizationId: string;
  /** Whose it is. Without this, only a right to everything in the organization covers it. */
  userId?: string;
  /** For a run: whom the rules of its holds have named. */
  named?: string[] | null;
  /** For a run or a conversation. */
  agentName?: string;
  /** A sub-agent's run goes with the agent that the member started. */
  rootAgentName?: string | null;
  /** A run's, or the values that a conversation's turns share. */
  context?: object | null;
}

export function isAction(name: string): name is Action {
  return Object.hasOwn(PERMISSIONS, name);
}

function getAccessScope(actor: Actor, action: Action): AccessScope {
  if (actor.limits && !OPEN_TO_MEMBER_TOKENS.has(action)) return 'none';
  const row = PERMISSIONS[action];
  if (row === 'operator') return actor.isOperator ? 'all' : 'none';
  return row[actor.user.role];
}

/** Without a resource: whether there can be any on which the actor may do this. */
export function can(actor: Actor, action: Action, resource?: Resource): boolean {
  const reach = getAccessScope(actor, action);
  if (reach === 'none') return false;
  if (!resource) return true;
  if (resource.organizationId !== actor.organizationId) return false;
  const agentName = resource.rootAgentName ?? resource.agentName;
  if (
    agentName !== undefined &&
    !(canUseAgent(actor, agentName) && hasPinnedContext(actor, resource))
  ) {
    return false;
  }
  if (reach === 'all' || resource.userId === actor.user.id) return true;
  return (
    reach === 'named' && listPrincipals(actor.user).some((name) => resource.named?.includes(name))
  );
}

export function canUseAgent({ limits }: Actor, name: string): boolean {
  return limits?.agents?.includes(name) ?? true;
}

function hasPinnedContext({ limits }: Actor, { context }: Resource): boolean {
  if (!limits?.context) return true;
  const values = new Map(Object.entries(context ?? {}));
  return Object.entries(limits.context).every(([key, value]) =>
    isDeepStrictEqual(values.get(key), value),
  );
}

export function authorize(actor: Actor, action: Action, resource?: Resource): void {
  if (!can(actor, action, resource)) throw createForbiddenRefusal(action);
}

/** Also the answer for an unknown id, so that nobody learns what exists beyond their reach. */
export function createForbiddenRefusal(action: Action): Refusal {
  return new Refusal('FORBIDDEN', `You do not have the permission ${action} here.`);
}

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
