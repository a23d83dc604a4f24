import { createHash } from 'node:crypto';
import type { CheckpointBody, Entry, JsonObject, Person, RunStatus } from '@holdpoint/core';

export const EXPORT_FORMAT = 1;

/** From `since`, up to but not including `until`. */
export interface Period {
  since: Date;
  until: Date;
}

export type ExportScope = { runId: string } | { since: string; until: string };

export interface HeaderRecord {
  type: 'header';
  format: number;
  /** Makes each export's seals its own, so that no line fits into another file. */
  id: string;
  keyId: string;
  organizationId: string;
  scope: ExportScope;
  by: Person;
  time: string;
}

export interface RunRecord {
  type: 'run';
  id: string;
  checkpoints: number;
}

/** `body` is the exact JSON text that was hashed. */
export type CheckpointRecord = {
  type: 'checkpoint';
  number: number;
  format: number;
  hash: string;
  signed?: { status: RunStatus; keyId: string; signature: string };
} & ({ time: string; salt: string; body: string } | { erased: true; digest: string });

export interface ChangeRecord {
  type: 'change';
  number: number;
  time: string;
  previous: string;
  hash: string;
  signed?: { keyId: string; signature: string };
  body: string;
}

/** Where a run with its checkpoints, an agent version or a change stands in the file. */
export interface Section {
  type: 'run' | 'agent' | 'change';
  id: string;
  lines: [first: number, last: number];
}

export type ContentRecord =
  | RunRecord
  | CheckpointRecord
  | ChangeRecord
  /** The definition is null where the server can no longer open it. */
  | { type: 'agent'; version: string; definition: JsonObject | null }
  /** Stands in for what the server could not verify, and therefore does not sign. */
  | { type: 'unverified'; record: string; problem: string };

export type ExportRecord =
  | HeaderRecord
  | ContentRecord
  | { type: 'manifest'; sections: Section[] }
  | { type: 'trailer'; final: boolean; sha256: string };

export type NumberedRecord = ExportRecord & { line: number };

const BODY = ',"body":';
const SEAL = /^,"seal":"([0-9a-f]{128})"\}$/;
const SEAL_LENGTH = ',"seal":""}'.length + 128;

/** A line up to its seal. The body comes last, so that its text can be cut out again unchanged. */
export function formatUnsealedLine(line: number, record: ExportRecord): string {
  const fields = JSON.stringify({ line, ...record, body: undefined }).slice(0, -1);
  return 'body' in record ? fields + BODY + record.body : fields;
}

export function appendSeal(unsealed: string, seal: string): string {
  return `${unsealed},"seal":"${seal}"}`;
}

export function splitSeal(text: string): { unsealed: string; seal: string } | undefined {
  const seal = SEAL.exec(text.slice(-SEAL_LENGTH))?.[1];
  return seal ? { unsealed: text.slice(0, -SEAL_LENGTH), seal } : undefined;
}

/** Only for a line whose seal has been checked. */
export function recordIn(unsealed: string): NumberedRecord {
  const record = JSON.parse(`${unsealed}}`) as NumberedRecord;
  if (!('body' in record)) return record;
  return { ...record, body: unsealed.slice(unsealed.indexOf(BODY) + BODY.length) };
}

/** What a seal vouches for: the line's text, and not one reading of it as JSON. */
export function sealStatement(exportId: string, unsealed: string): string {
  const digest = createHash('sha256').update(unsealed).digest('hex');
  return ['holdpoint.export', exportId, digest].join('\n');
}

export function listEntries(record: CheckpointRecord): Entry[] {
  return 'body' in record ? (JSON.parse(record.body) as CheckpointBody).entries : [];
}
