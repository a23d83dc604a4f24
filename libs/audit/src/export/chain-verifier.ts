import {
  getEndingAfter,
  type Entry,
  extend,
  type Head,
  needsSignature,
  createGenesisHead,
  type Person,
  type RunStatus,
  SALT_BYTES,
  buildSignedStatement,
  type TrustedKeys,
} from '@holdpoint/core';
import { changeOrigin, changeStatement, extendChanges } from '../change';
import {
  type ChangeRecord,
  type CheckpointRecord,
  type ContentRecord,
  listEntries,
  type RunRecord,
} from './export-format';

export interface RunFinding {
  id: string;
  checkpoints: number;
  /** From a last signature that was checked, or else from the hashed ending. Null with neither. */
  status: RunStatus | null;
  /** `by` is null where a worker erased it. */
  erased?: { by: Person | null; time: string };
}

export interface Findings {
  runs: RunFinding[];
  agents: number;
  changes: number;
  /** Made with the database's credentials. */
  unsignedChanges: number;
  /** Keys that signed checkpoints or changes and were not given. Only the seals cover those. */
  uncheckedKeyIds: string[];
}

interface OpenRun {
  finding: RunFinding;
  head: Head;
  ending: RunStatus | null;
  /** The first checkpoint without a body for which no erasure accounts yet. */
  unexplained?: number;
}

/** Hashes the chains again, and checks the signatures that were made when things happened. */
export class ChainVerifier {
  readonly findings: Findings = {
    runs: [],
    agents: 0,
    changes: 0,
    unsignedChanges: 0,
    uncheckedKeyIds: [],
  };
  private run: OpenRun | undefined;
  private lastChange: Head | undefined;

  constructor(
    private readonly organizationId: string,
    private readonly keys: TrustedKeys,
  ) {}

  /** Returns what is wrong with the record, if anything. */
  check(record: ContentRecord): string | undefined {
    if (record.type === 'checkpoint') return this.checkCheckpoint(record);
    const unfinished = this.endRun();
    if (unfinished) return unfinished;
    if (record.type === 'change') return this.checkChange(record);
    if (record.type === 'unverified') {
      return `The server could not verify ${record.record}: ${record.problem}.`;
    }
    if (record.type === 'run') this.beginRun(record);
    else this.findings.agents++;
    return undefined;
  }

  endRun(): string | undefined {
    if (!this.run) return undefined;
    const { finding, head, unexplained } = this.run;
    this.run = undefined;
    if (head.number !== finding.checkpoints) {
      return `Run ${finding.id} has ${head.number} checkpoints in place of ${finding.checkpoints}.`;
    }
    if (unexplained === undefined) return undefined;
    return `Checkpoint ${unexplained} of run ${finding.id} has no body, and no signed erasure follows.`;
  }

  private beginRun({ id, checkpoints }: RunRecord): void {
    const finding = { id, checkpoints, status: null };
    this.findings.runs.push(finding);
    this.run = {
      finding,
      ending: null,
      head: createGenesisHead({ id, organizationId: this.organizationId }),
    };
  }

  private checkCheckpoint(record: CheckpointRecord): string | undefined {
    const { run } = this;
    if (!run) return 'A checkpoint belongs to no run.';
    const { format, signed } = record;
    const owner = { id: run.finding.id, organizationId: this.organizationId };
    run.head = extend(
      run.head,
      'body' in record
        ? { format, salt: Buffer.from(record.salt, 'hex'), json: Buffer.from(record.body) }
        : { format, digest: Buffer.from(record.digest, 'hex') },
    );
    const name = `Checkpoint ${run.head.number} of run ${owner.id}`;
    if (!isAt(run.head, record)) return `${name} does not follow from the one before.`;
    if ('body' in record && record.salt.length !== SALT_BYTES * 2) {
      return `${name} has a salt of the wrong length.`;
    }
    if (
      signed &&
      this.isForged(buildSignedStatement(owner, run.head, signed.status, signed.keyId), signed)
    ) {
      return `${name} has a false signature.`;
    }
    const entries = listEntries(record);
    if (!signed && needsSignature(entries)) return `${name} lacks its signature.`;
    run.ending = getEndingAfter(run.ending, entries);
    run.finding.status = signed && this.keys.has(signed.keyId) ? signed.status : run.ending;
    if (!('body' in record)) run.unexplained ??= record.number;
    else recordErasure(run, entries);
    return undefined;
  }

  private checkChange(record: ChangeRecord): string | undefined {
    const { organizationId } = this;
    const { number, signed } = record;
    // A period may begin anywhere in the organization's chain.
    const start = { number: number - 1, hash: Buffer.from(record.previous, 'hex') };
    const before = this.lastChange ?? (number === 1 ? changeOrigin(organizationId) : start);
    const head = extendChanges(before, record.body);
    if (!isAt(head, record)) return `Change ${number} does not follow from the one before.`;
    if (signed && this.isForged(changeStatement(organizationId, head, signed.keyId), signed)) {
      return `Change ${number} has a false signature.`;
    }
    this.lastChange = head;
    this.findings.changes++;
    if (!signed) this.findings.unsignedChanges++;
    return undefined;
  }

  private isForged(statement: string, { keyId, signature }: { keyId: string; signature: string }) {
    if (this.keys.has(keyId)) return !this.keys.hasSigned(statement, signature, keyId);
    const { uncheckedKeyIds } = this.findings;
    if (!uncheckedKeyIds.includes(keyId)) uncheckedKeyIds.push(keyId);
    return false;
  }
}

function isAt(head: Head, { number, hash }: { number: number; hash: string }): boolean {
  return head.number === number && head.hash.toString('hex') === hash;
}

function recordErasure(run: OpenRun, entries: Entry[]): void {
  const erasure = entries.find((entry) => entry.type === 'erased');
  if (!erasure) return;
  run.finding.erased = { by: erasure.by, time: new Date(erasure.at).toISOString() };
  run.unexplained = undefined;
}
