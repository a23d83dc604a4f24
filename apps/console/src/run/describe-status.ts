import type { graphql } from '../api/graphql';
import type { Tone } from '../ui/badge';
import { formatCount, formatDate } from '../ui/format';
import type { Run } from './use-run';

export interface Delay {
  reason: ReturnType<typeof graphql.scalar<'DelayReason'>>;
  until: string | null;
  message: string | null;
}

/** Why a run stands where it does, and what would move it. */
interface Words {
  tone: Tone;
  cause: string;
  remedy: string;
  /** A failure's own words. */
  detail?: string | null;
}

const BOTH = new Intl.ListFormat('en');

/** A run that waits for people needs no words here: each hold's card says whom it waits for. */
export function describeRunStatus(run: Run, delay: Delay | null): Words | undefined {
  if (run.erasedAt) {
    const remedy = `Its content was removed on ${formatDate(run.erasedAt)}.`;
    return { tone: 'neutral', cause: 'This run was erased.', remedy };
  }
  if (run.status === 'FAILED') return describeFailure(run);
  if (run.suspension) return { tone: 'warning', ...describeSuspension(run.suspension) };
  return delay ? describeDelay(delay) : undefined;
}

function describeFailure({ retryable, errorCode, errorMessage }: Run): Words {
  if (errorCode === 'approval_expired') {
    return {
      tone: 'danger',
      cause: 'This run failed because nobody approved in time.',
      remedy: 'A retry asks again, with no votes.',
    };
  }
  return {
    tone: 'danger',
    cause: `This run failed (${errorCode ?? 'unknown cause'}).`,
    remedy: retryable
      ? 'The cause may have passed. A retry goes on from where it stopped.'
      : 'A retry is unlikely to help until the cause is fixed.',
    detail: errorMessage,
  };
}

function describeSuspension({
  reason,
  missing,
}: NonNullable<Run['suspension']>): Omit<Words, 'tone'> {
  const names = BOTH.format(missing);
  switch (reason) {
    case 'BUDGET':
      return missing.length > 0
        ? { cause: 'It has used up its budget.', remedy: 'Retry it with a higher limit.' }
        : {
            cause: 'A sub-agent has used up its budget.',
            remedy:
              'Retry this run to share out what is left, or retry the sub-agent if the limit is its own.',
          };
    case 'PAUSED':
      return {
        cause: 'Its agent is paused.',
        remedy: 'It goes on by itself once that is resumed.',
      };
    case 'MONTHLY_LIMIT':
      return {
        cause: 'The organization has spent its monthly limit.',
        remedy: 'It goes on by itself next month, or when an operator raises the limit.',
      };
    case 'MISSING_SECRETS':
      return {
        cause: `It lacks ${formatCount(missing.length, 'secret')}: ${names}.`,
        remedy:
          'Set each under Settings, or on the workers if it is a variable of theirs. Then retry.',
      };
    case 'MISSING_TOOLS':
      return {
        cause: `It cannot reach ${formatCount(missing.length, 'tool')}: ${names}.`,
        remedy: 'Make each available to the workers, then retry.',
      };
    case 'CHILD_RUN':
      return {
        cause: 'Waiting for its sub-agents.',
        remedy: 'It goes on by itself when they finish. Open one to see how it stands.',
      };
  }
}

function describeDelay({ reason, until, message }: Delay): Words {
  const again = `It is tried again by itself${until ? ` on ${formatDate(until)}` : ''}.`;
  switch (reason) {
    case 'QUEUE':
      return {
        tone: 'neutral',
        cause: 'Waiting in the queue.',
        remedy: 'It goes on as soon as a worker has room.',
      };
    case 'EARLIER_TURN':
      return {
        tone: 'neutral',
        cause: 'An earlier message in its conversation is unfinished.',
        remedy: 'It starts when that run ends or is cancelled.',
      };
    case 'CONCURRENCY_LIMIT':
      return {
        tone: 'neutral',
        cause: 'The organization is at its limit of concurrent runs.',
        remedy: 'It goes on in its turn as other runs end. An operator can raise the limit.',
      };
    case 'NO_WORKER':
      return {
        tone: 'warning',
        cause: 'No worker is running.',
        remedy: 'It goes on when an operator starts one with “holdpoint worker”.',
      };
    case 'MODEL_FAILURE':
      return {
        tone: 'warning',
        cause: 'The model did not answer.',
        remedy: again,
        detail: message,
      };
    case 'BACKEND_PAUSED':
      return {
        tone: 'warning',
        cause: 'The model’s provider is limiting requests.',
        remedy: again,
      };
    case 'WORKER_LOST':
      return { tone: 'warning', cause: 'Its worker stopped unexpectedly.', remedy: again };
  }
}
