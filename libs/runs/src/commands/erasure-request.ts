import { isFinished, type Json, Refusal, RUN_STATUSES } from '@holdpoint/core';
import type { RunFilter } from '@holdpoint/run-store';

/** A bound this close to the present is "now", as from a period of zero days. */
const JUST_NOW_MS = 60_000;

export interface ErasureRequest {
  filter?: RunFilter | null;
  agentRunIds?: string[] | null;
  all?: boolean | null;
  dryRun?: boolean | null;
}

/** When the organization's first and latest runs were created. Null if it has none. */
export interface RunSpan {
  first: Date | null;
  last: Date | null;
}

/**
 * A list ignores a null or an empty condition. Here it is usually a failed look-up or an unset
 * variable, and ignoring it would erase far more than was meant.
 */
export function checkErasure(request: ErasureRequest, span: RunSpan, now: number): void {
  const { agentRunIds, all } = request;
  const filter = request.filter ?? {};
  const [unset] = Object.entries(filter).find(([, value]) => value === null) ?? [];
  if (unset) throw invalid(`filter.${unset} is null, so nothing was erased.`);
  if (agentRunIds === null || agentRunIds?.length === 0) {
    throw invalid('agentRunIds is empty, so nothing was erased.');
  }
  if (all) return;

  const { status, agentName, context } = filter;
  for (const [key, value] of Object.entries({ status, agentName, context })) {
    const empty = value === undefined ? undefined : findEmpty(value, `filter.${key}`);
    if (empty) throw invalid(`${empty} is empty, so nothing was erased.`);
  }
  if (!agentRunIds && !isNarrowing(filter, span, now)) {
    throw invalid('The filter narrows nothing. To erase every finished run, set `all`.');
  }
}

/** The path of the first value that says nothing, at any depth. */
function findEmpty(value: Json, path: string): string | undefined {
  if (value === null) return path;
  if (typeof value === 'string') return value.trim() === '' ? path : undefined;
  if (typeof value !== 'object') return undefined;
  const inner = Object.entries(value).map(([key, each]) => findEmpty(each, `${path}.${key}`));
  return inner.length === 0 ? path : inner.find((found) => found !== undefined);
}

function isNarrowing(filter: RunFilter, { first, last }: RunSpan, now: number): boolean {
  const { status, createdAfter, createdBefore } = filter;
  return [
    filter.agentName,
    filter.conversationId,
    filter.context,
    filter.awaitingMe,
    status && RUN_STATUSES.some((each) => isFinished(each) && !status.includes(each)),
    createdAfter && first && createdAfter >= first,
    createdBefore && createdBefore.getTime() <= Math.max(now - JUST_NOW_MS, last?.getTime() ?? 0),
  ].some(Boolean);
}

function invalid(message: string): Refusal {
  return new Refusal('INVALID', `${message} Nothing was erased.`);
}
