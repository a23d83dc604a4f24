import {
  toCanonicalJson,
  isJsonObject,
  type Json,
  type JsonObject,
  Refusal,
} from '@holdpoint/core';
import { createHash } from 'node:crypto';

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

const QUOTED_CHARACTERS = 200;

/** One thing that a write would change. Null stands for what is not set. */
interface Difference extends JsonObject {
  /** A path, such as `tools.refund.approval`. */
  field: string;
  current: Json;
  proposed: Json;
}

/** Narrows a change down to the keys, the items of a list and the lines of a text that differ. */
export function findDifferences(current: Json, proposed: Json, field = ''): Difference[] {
  if (toCanonicalJson(current) === toCanonicalJson(proposed)) return [];
  if (isJsonObject(current) && isJsonObject(proposed)) return compareKeys(current, proposed, field);
  if (isListOfObjects(current) && isListOfObjects(proposed)) {
    return compareItems(current, proposed, field);
  }
  if (typeof current === 'string' && typeof proposed === 'string') {
    return [compareLines(current, proposed, field)];
  }
  return [{ field, current, proposed }];
}

export function describeDifference({ field, current, proposed }: Difference): string {
  if (proposed === null) return `remove ${field}: ${quote(current)}`;
  if (current === null) return `add ${field}: ${quote(proposed)}`;
  return `change ${field} from ${quote(current)} to ${quote(proposed)}`;
}

function compareKeys(current: JsonObject, proposed: JsonObject, field: string): Difference[] {
  const [before, after] = [new Map(Object.entries(current)), new Map(Object.entries(proposed))];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((key) =>
    findDifferences(
      before.get(key) ?? null,
      after.get(key) ?? null,
      field ? `${field}.${key}` : key,
    ),
  );
}

/** Items have no identity, so one that was edited counts as one removed and one added. */
function compareItems(current: Json[], proposed: Json[], field: string): Difference[] {
  const differences = [
    ...subtractItems(current, proposed).map((item) => ({ field, current: item, proposed: null })),
    ...subtractItems(proposed, current).map((item) => ({ field, current: null, proposed: item })),
  ];
  return differences.length > 0 ? differences : [{ field, current, proposed }];
}

function subtractItems(items: Json[], others: Json[]): Json[] {
  const known = new Set(others.map(toCanonicalJson));
  return items.filter((item) => !known.has(toCanonicalJson(item)));
}

/** Leaves out the lines that both texts begin with, and those that both end with. */
function compareLines(current: string, proposed: string, field: string): Difference {
  const [before, after] = [current.split('\n'), proposed.split('\n')];
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end++;
  const middleOf = (lines: string[]) =>
    start + end === lines.length ? null : lines.slice(start, lines.length - end).join('\n');
  return {
    field: start + end > 0 ? `${field}:${start + 1}` : field,
    current: middleOf(before),
    proposed: middleOf(after),
  };
}

function isListOfObjects(value: Json): value is JsonObject[] {
  return Array.isArray(value) && value.every(isJsonObject);
}

function quote(value: Json): string {
  const text = JSON.stringify(value);
  if (text.length <= QUOTED_CHARACTERS) return text;
  return `${text.slice(0, QUOTED_CHARACTERS).toWellFormed()}…`;
}
