import { validate as isUuid } from 'uuid';

/** Sequence 0 is before a run's first event, so a stream that resumes there has the whole turn. */
export interface Place {
  runId: string;
  sequence: number;
}

/** Names an item, by the event that began it, or how far a stream has come. */
export function toPositionId({ runId, sequence }: Place): string {
  return `${runId}_${sequence}`;
}

export function parsePlaceId(id: string): Place | undefined {
  const parts = split(id);
  if (!parts || !/^(0|[1-9]\d{0,8})$/.test(parts.rest)) return undefined;
  return { runId: parts.runId, sequence: Number(parts.rest) };
}

/**
 * A hold's id is unique only in its run: a provider may call every first call `call_0`. It may also
 * hold any character, and clients put an elicitation's id into a path as it is.
 */
export function toElicitationId(runId: string, holdId: string): string {
  return `${runId}_${Buffer.from(holdId).toString('base64url')}`;
}

export function parseElicitationId(id: string): { runId: string; holdId: string } | undefined {
  const parts = split(id);
  if (!parts) return undefined;
  const holdId = Buffer.from(parts.rest, 'base64url').toString();
  // Decoding base64 skips what it cannot read, so a damaged id could still name a hold.
  return toElicitationId(parts.runId, holdId) === id ? { runId: parts.runId, holdId } : undefined;
}

function split(id: string): { runId: string; rest: string } | undefined {
  const [, runId = '', rest = ''] = /^([^_]+)_([\w-]+)$/.exec(id) ?? [];
  return isUuid(runId) ? { runId, rest } : undefined;
}
