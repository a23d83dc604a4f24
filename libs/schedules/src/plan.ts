import { isStorable, LIMITS, Refusal, refuseLargerThan } from '@holdpoint/core';
import type { ScheduleEntity } from '@holdpoint/database';
import { checkLabel } from '@holdpoint/runs';
import { toVersion } from '@holdpoint/tenancy';

/** What a schedule's maker chooses. */
export type Plan = Pick<
  ScheduleEntity,
  'name' | 'cron' | 'timeZone' | 'overlap' | 'agentName' | 'message' | 'context' | 'backend'
>;

export type PlanChanges = { [Key in keyof Plan]?: Plan[Key] | null };

export const DEFAULT_PLAN = {
  timeZone: 'UTC',
  overlap: 'SKIP',
  context: null,
  backend: null,
} as const;

/** What is left out stays. Null clears `context` and `backend`, which a plan can do without. */
export function applyChanges(plan: Plan, changes: PlanChanges): Plan {
  const next = {
    name: (changes.name ?? plan.name).trim(),
    cron: (changes.cron ?? plan.cron).trim(),
    timeZone: changes.timeZone ?? plan.timeZone,
    overlap: changes.overlap ?? plan.overlap,
    agentName: changes.agentName ?? plan.agentName,
    message: changes.message ?? plan.message,
    context: changes.context === undefined ? plan.context : changes.context,
    backend: changes.backend === undefined ? plan.backend : changes.backend,
  };
  checkLabel('name', next.name);
  if (!isStorable(next.message)) {
    throw new Refusal('INVALID', 'message must not hold a NUL character or a lone surrogate.');
  }
  refuseLargerThan(LIMITS.scheduleMessageBytes, 'message', next.message);
  return next;
}

export function toPlan({
  name,
  cron,
  timeZone,
  overlap,
  agentName,
  message,
  context,
  backend,
}: Plan): Plan {
  return { name, cron, timeZone, overlap, agentName, message, context, backend };
}

/** Ticks and pauses leave it alone, as an edit overwrites neither. */
export function toPlanVersion(schedule: Plan): string {
  return toVersion(toPlan(schedule));
}
