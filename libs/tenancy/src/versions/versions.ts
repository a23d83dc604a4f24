import { toCanonicalJson, type JsonObject, Refusal } from '@holdpoint/core';
import { createHash } from 'node:crypto';
import { describeDifference, findDifferences } from './differences';

/** The version of what does not exist. A write that expects it only ever creates. */
const NO_VERSION = 'none';
const LISTED_DIFFERENCES = 100;
const DESCRIBED_DIFFERENCES = 5;

export interface VersionedWrite {
  /** The version that the writer saw. Without it, the write replaces whatever is there. */
  expectedVersion?: string | null;
}

interface Comparison {
  /** Begins a sentence, as in "The member". */
  subject: string;
  /** Undefined if there is no such thing. */
  currentVersion: string | undefined;
  /** What is there, and what the write would leave. The caller is shown both, so no secret. */
  current: object | null | undefined;
  proposed: object | null;
}

/** A digest of the state itself, so that no way of writing it can forget to move the version. */
export function toVersion(state: unknown): string {
  return createHash('sha256').update(toCanonicalJson(state)).digest('hex').slice(0, 32);
}

/** Call it under the write's lock, with a state that was read under that lock. */
export function checkVersion({ expectedVersion }: VersionedWrite, comparison: Comparison): void {
  const { subject, currentVersion = NO_VERSION, current, proposed } = comparison;
  if (expectedVersion == null || expectedVersion === currentVersion) return;
  const differences = findDifferences(toJson(current), toJson(proposed));
  const effects = differences.slice(0, DESCRIBED_DIFFERENCES).map(describeDifference);
  const others = differences.length - effects.length;
  if (others > 0) effects.push(`and ${others} more`);
  const message = [
    `${subject} ${describeChange(expectedVersion, currentVersion)}, so nothing was changed.`,
    ...(effects.length > 0 ? [`This write would ${effects.join('; ')}.`] : []),
    `To go ahead, send it again with the expected version "${currentVersion}".`,
  ];
  throw new Refusal('CONFLICT', message.join(' '), {
    currentVersion,
    differences: differences.slice(0, LISTED_DIFFERENCES),
    differenceCount: differences.length,
  });
}

function describeChange(expected: string, current: string): string {
  if (expected === NO_VERSION) return 'exists already';
  return current === NO_VERSION ? 'does not exist any more' : 'has changed since you read it';
}

function toJson(state: object | null | undefined): JsonObject {
  return JSON.parse(JSON.stringify(state ?? {})) as JsonObject;
}
