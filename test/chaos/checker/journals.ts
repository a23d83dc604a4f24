import { createHash, createPublicKey, verify } from 'node:crypto';
import type { Evidence, Finding } from './evidence';

export type Entry = ReturnType<typeof JSON.parse>;

export interface Journal {
  runId: string;
  entries: Entry[];
  /** As its last checkpoint signs it. */
  status?: string;
}

const sha256 = (...parts: (string | Buffer)[]) =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();

const lines = (...parts: unknown[]) => parts.join('\n');

/** Reads an export by the format in docs/operate/audit.md, and works every hash and signature out again. */
export function readJournals({ exported, publicKey }: Evidence) {
  const jwk = { kty: 'OKP', crv: 'Ed25519', x: publicKey.replace('ed25519:', '') };
  const key = createPublicKey({ format: 'jwk', key: jwk });
  const isSigned = (statement: string, signature: string) =>
    verify(null, Buffer.from(statement), key, Buffer.from(signature, 'hex'));

  const journals = new Map<string, Journal>();
  const findings: Finding[] = [];
  const doubt = (message: string) => findings.push({ kind: 'unverified', message });
  const { id: exportId, organizationId } = JSON.parse(exported[0] ?? '{}');
  const file = createHash('sha256');
  let journal: Journal = { runId: '', entries: [] };
  let head: Buffer = Buffer.alloc(0);
  let isWhole = false;

  for (const text of exported) {
    const record = JSON.parse(text);
    const unsealed = text.slice(0, text.lastIndexOf(',"seal":'));
    const sealed = lines('holdpoint.export', exportId, sha256(unsealed).toString('hex'));
    if (!isSigned(sealed, record.seal)) doubt(`line ${record.line} has a false seal`);
    isWhole = record.type === 'trailer' && record.sha256 === file.copy().digest('hex');
    file.update(`${text}\n`);

    if (record.type === 'unverified') doubt(`${record.record}: ${record.problem}`);
    if (record.type === 'run') {
      journal = { runId: record.id, entries: [] };
      journals.set(record.id, journal);
      head = sha256(lines('holdpoint.run', organizationId, record.id));
    }
    if (record.type !== 'checkpoint') continue;

    const { number, hash, signed } = record;
    const place = `checkpoint ${number} of ${journal.runId}`;
    const body = unsealed.slice(unsealed.indexOf(',"body":') + ',"body":'.length);
    head = sha256(head, Buffer.of(record.format), sha256(Buffer.from(record.salt, 'hex'), body));
    if (head.toString('hex') !== hash) doubt(`${place} has a false hash`);
    const vouched = ['holdpoint.head', organizationId, journal.runId, number, hash];
    if (signed && !isSigned(lines(...vouched, signed.status, signed.keyId), signed.signature)) {
      doubt(`${place} has a false signature`);
    }
    journal.entries.push(...record.body.entries);
    journal.status = signed?.status;
  }
  if (!isWhole) doubt('the export is not whole');
  return { journals, findings };
}

export const entriesOf = (journal: Journal | undefined, type: string): Entry[] =>
  journal?.entries.filter((entry) => entry.type === type) ?? [];
