import type { Rule } from '../agent/definition';
import type { JsonObject } from '../json';

/** A call that changed something or may have, or that a person refused. */
export interface Write {
  /** The same in every record that tells of the call: its own, its parent's and its forks'. */
  id: string;
  name: string;
  arguments: JsonObject;
  /**
   * `sent`: no answer has come yet. `unknown`: none came. `unsure`: it failed, perhaps after its
   * effect. A call that is known not to have happened is no write.
   */
  outcome: 'sent' | 'unknown' | 'unsure' | 'succeeded' | 'denied';
  /** Two calls are identical if they share one. */
  fingerprints: string[];
  sent?: SentAttempt;
  /** Why its outcome is unknown or unsure. */
  problem?: string;
  /** The concerns that its approvers were shown. */
  acknowledged?: string[];
  /** The rules of the hold that denied it. */
  rules?: Rule[];
}

export interface SentAttempt {
  key: string;
  /** Milliseconds since 1970, on the database's clock. */
  at?: number;
}

/** How format 1 recorded a sub-agent's write. */
export interface Format1Write extends Pick<Write, 'name' | 'arguments'> {
  isInDoubt: boolean;
}

export function isDoubtful({ outcome }: Write): boolean {
  return outcome === 'unknown' || outcome === 'unsure';
}
