import { isDoubtful, type SentAttempt } from '../journal/write';
import { toCanonicalJson, type JsonObject } from '../json';
import type { KnownWrite, KnownWrites, Review } from './known-writes';

const ARGUMENT_CHARACTERS = 500;

/** A way in which a call could have a second effect. It is sent only after a person has seen that. */
export interface DuplicateRisk {
  id: string;
  kind: 'IN_DOUBT' | 'REPEAT';
  reason: string;
  /** The doubtful attempt that this call would make again, to the letter. */
  sent?: SentAttempt;
}

export interface IntendedWrite {
  name: string;
  args: JsonObject;
  fingerprints: string[];
  /** Whether a rule names the tool, matching or not. */
  isGuarded: boolean;
  allowsRepeats: boolean;
}

export function findConcerns(intended: IntendedWrite, known: KnownWrites): DuplicateRisk[] {
  const writes = known.listForTool(intended.name);
  const reviews = known.listReviews(intended.name);
  const concerns = writes.flatMap((write) => {
    const concern = isDoubtful(write)
      ? findDoubt(intended, write, reviews)
      : findRepeat(intended, write);
    return concern ?? [];
  });
  return [...concerns, ...known.unverifiedRuns.map(toUnverifiedConcern)];
}

function findDoubt(
  intended: IntendedWrite,
  write: KnownWrite,
  reviews: Review[],
): DuplicateRisk | undefined {
  const reviewers = reviews.filter(({ acknowledged }) => acknowledged.includes(write.id));
  // Approving a different call despite this doubt does not approve a retry of the doubtful call.
  const isRetry =
    isRepeatOf(intended, write) && !reviewers.some((later) => areIdentical(later, write));
  // The calls of one step were asked for together, so none stands in for another.
  const isLater = write.origin !== 'step';
  const mayReplaceIt = isLater && intended.isGuarded && reviewers.length === 0;
  // A new sub-agent words its calls anew, so comparing them is not enough.
  const leftDoubt = isLater && write.isDelegated && write.outcome === 'unknown';
  if (!isRetry && !mayReplaceIt && !leftDoubt) return undefined;

  const isExact =
    isRetry &&
    !write.isDelegated &&
    toCanonicalJson(write.arguments) === toCanonicalJson(intended.args);
  const doubt = `${describe(write, isExact)} may have taken effect.`;
  return {
    id: write.id,
    kind: 'IN_DOUBT',
    reason: write.problem ? `${doubt} It ended with: ${write.problem}` : doubt,
    sent: isExact ? write.sent : undefined,
  };
}

function findRepeat(intended: IntendedWrite, write: KnownWrite): DuplicateRisk | undefined {
  if (write.outcome === 'denied') return undefined;
  // Across a fork, or after a late answer, the model cannot know that it repeats itself.
  const isWatched = intended.isGuarded || write.origin === 'fork' || write.isUnseen;
  if (!isWatched || !isRepeatOf(intended, write)) return undefined;
  const deed = write.outcome === 'sent' ? 'has just been sent' : 'has already succeeded';
  const reason = `${describe(write, !write.isDelegated)} ${deed}. This one would do it again.`;
  // A new id, so that an approval given while the outcome was unknown does not cover a repeat.
  return { id: `${write.id} repeat`, kind: 'REPEAT', reason };
}

function isRepeatOf(intended: IntendedWrite, write: KnownWrite): boolean {
  return !intended.allowsRepeats && areIdentical(intended, write);
}

function areIdentical(a: { fingerprints: string[] }, b: { fingerprints: string[] }): boolean {
  return a.fingerprints.some((print) => b.fingerprints.includes(print));
}

function describe(
  { name, arguments: args, origin, sent }: KnownWrite,
  isIdentical: boolean,
): string {
  const where = origin === 'fork' ? ' in another branch of this conversation' : '';
  const when = sent?.at ? `, sent at ${new Date(sent.at).toISOString()},` : '';
  if (isIdentical) return `An identical call${where}${when}`;
  const json = JSON.stringify(args);
  const shown =
    json.length > ARGUMENT_CHARACTERS
      ? `${json.slice(0, ARGUMENT_CHARACTERS).toWellFormed()}…`
      : json;
  return `An earlier call of ${name}${where}, with ${shown},`;
}

function toUnverifiedConcern(runId: string): DuplicateRisk {
  const reason = `The related run ${runId} may have made this call: its record does not verify.`;
  return { id: runId, kind: 'IN_DOUBT', reason };
}
