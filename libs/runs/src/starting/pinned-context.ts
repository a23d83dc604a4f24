import { canonicalJson, type JsonObject, parseContext, Refusal } from '@holdpoint/core';
import type { Actor } from '@holdpoint/tenancy';

/** A key that the token pins replaces the request's whole value for it. */
export function withPinnedContext({ limits }: Actor, context?: JsonObject): JsonObject | undefined {
  return limits?.context ? parseContext({ ...context, ...limits.context }) : context;
}

/** A run keeps the context that it began with, so a token that pins another cannot set it going. */
export function maySetGoing({ limits }: Actor, context: JsonObject | null = null): boolean {
  if (!limits?.context) return true;
  return canonicalJson({ ...context, ...limits.context }) === canonicalJson(context ?? {});
}

export function refuseOtherContext(actor: Actor, context?: JsonObject): void {
  if (maySetGoing(actor, context)) return;
  throw new Refusal('FORBIDDEN', 'The run has another context than this token pins.');
}
