import { createHash, type KeyObject } from 'node:crypto';
import { TrustedKeys } from '@holdpoint/core';
import { ChainVerifier, type Findings } from './chain-verifier';
import {
  EXPORT_FORMAT,
  type HeaderRecord,
  type NumberedRecord,
  recordIn,
  sealStatement,
  type Section,
  splitSeal,
} from './export-format';
import { type Chunks, INVALID_TEXT, type Line, readLines } from './read-lines';

export type ExportVerdict =
  | ({ verified: true; header: HeaderRecord; final: boolean } & Findings)
  | ({ verified: false } & Fault);

const HEADER = /^\{"line":1,"type":"header","format":(\d+),"id":"([\w-]+)","keyId":"([0-9a-f]{8})"/;

const WRONG_ENCODING =
  'It is not valid Unicode text: if the file was saved in another encoding, export it again.';

/** Checks an export against keys that the auditor trusts. Nothing is parsed before its seal holds. */
export async function verifyExport(file: Chunks, trusted: KeyObject[]): Promise<ExportVerdict> {
  const keys = new TrustedKeys(trusted);
  const lines = readLines(file);
  const { value: first = { place: 1, text: '' } } = await lines.next();
  const [, format, exportId, keyId] = HEADER.exec(first.text) ?? [];
  const fail = (kind: Fault['kind'], message: string) =>
    toFailedVerdict({ kind, line: first.place, message });
  if (first.text.includes('\0')) {
    return fail(
      'changed',
      'The file is not text, or is UTF-16 without a byte order mark. Save it as UTF-8.',
    );
  }
  if (first.text.includes('\r{')) {
    return fail('changed', 'The lines end with CR alone. Save the file with LF or CRLF.');
  }
  if (!exportId || !keyId)
    return fail('changed', "The file does not begin with an export's header.");
  if (!keys.has(keyId)) {
    return fail('untrusted', `The header names key ${keyId}, which is not among the keys given.`);
  }

  const open = ({ text }: Line): NumberedRecord | undefined => {
    const { unsealed = '', seal = '' } = splitSeal(text) ?? {};
    const holds = keys.hasSigned(sealStatement(exportId, unsealed), seal, keyId);
    return holds ? recordIn(unsealed) : undefined;
  };
  const header = open(first);
  if (header?.type !== 'header') return fail('changed', 'The header was changed.');
  if (Number(format) > EXPORT_FORMAT) return fail('unverified', 'A newer release wrote this file.');

  async function* opened() {
    for await (const line of lines) yield { ...line, record: open(line) };
  }
  return verifyAfter(
    { ...first, header },
    opened(),
    new ChainVerifier(header.organizationId, keys),
  );
}

async function verifyAfter(
  { header, ...first }: Line & { header: HeaderRecord },
  lines: AsyncGenerator<Line & OpenedLine, void>,
  chains: ChainVerifier,
): Promise<ExportVerdict> {
  const digest = createHash('sha256').update(`${first.text}\n`);
  let [expected, line] = [2, first.place];
  let run: Section | undefined;
  // Reported only at the end, because a later fault in the file itself would explain it better.
  let brokenChain: Fault | undefined;
  const note = (message: string | undefined) => {
    if (message) brokenChain ??= { kind: 'unverified', line, message };
  };

  for await (const found of lines) {
    const { record } = found;
    line = found.place;
    if (record?.line !== expected) {
      const fault = await locateFault(expected, found, lines, run);
      if (found.text === INVALID_TEXT) fault.message += ` ${WRONG_ENCODING}`;
      return toFailedVerdict(fault);
    }
    if (record.type === 'trailer') {
      note(chains.endRun());
      if (record.sha256 !== digest.digest('hex')) note('The trailer belongs to other lines.');
      const { value: extra } = await lines.next();
      if (extra) {
        return toFailedVerdict({
          kind: 'added',
          line: extra.place,
          message: 'A record was added after the trailer.',
        });
      }
      if (brokenChain) return toFailedVerdict(brokenChain);
      return { verified: true, header, final: record.final, ...chains.findings };
    }
    if (record.type === 'run') {
      run = { type: 'run', id: record.id, lines: [expected, expected + record.checkpoints] };
    }
    if (record.type !== 'manifest' && record.type !== 'header') note(chains.check(record));
    digest.update(`${found.text}\n`);
    expected++;
  }
  const missing = (run && findSectionName([run], expected)) ?? 'its trailer';
  return toFailedVerdict({
    kind: 'truncated',
    line: line + 1,
    message: `The file ends before ${missing}.`,
  });
}

function toFailedVerdict(fault: Fault): ExportVerdict {
  return { verified: false, ...fault };
}

export interface Fault {
  kind: 'changed' | 'removed' | 'reordered' | 'added' | 'truncated' | 'untrusted' | 'unverified';
  /** The place in the file. */
  line: number;
  message: string;
}

/** `record` is undefined where the seal does not hold. */
export interface OpenedLine {
  place: number;
  record: NumberedRecord | undefined;
}

/** Says what happened where line `expected` should have come, from the sealed lines that follow. */
async function locateFault(
  expected: number,
  found: OpenedLine,
  rest: AsyncIterable<OpenedLine>,
  openSection: Section | undefined,
): Promise<Fault> {
  const { place: line, record } = found;
  if (record && record.line < expected) {
    return { kind: 'added', line, message: 'A copy of an earlier record was added.' };
  }

  let name = openSection && findSectionName([openSection], expected);
  if (record?.type === 'manifest') name ??= findSectionName(record.sections, expected);
  let comesLater = false;
  for await (const { record: later } of rest) {
    if (later?.line === expected) comesLater = true;
    if (later?.type === 'manifest') name ??= findSectionName(later.sections, expected);
    if (later?.line === expected && later.type === 'manifest') name = 'the manifest';
  }
  name ??= `record ${expected}`;
  const subject = name.charAt(0).toUpperCase() + name.slice(1);

  if (record && comesLater) return { kind: 'reordered', line, message: `${subject} was moved.` };
  if (record) return { kind: 'removed', line, message: `${subject} was removed.` };
  if (comesLater) return { kind: 'added', line, message: `A record was added before ${name}.` };
  return { kind: 'changed', line, message: `${subject} was changed.` };
}

function findSectionName(sections: Section[], line: number): string | undefined {
  const section = sections.find(({ lines: [first, last] }) => first <= line && line <= last);
  if (!section) return undefined;
  const { type, id, lines } = section;
  if (line > lines[0]) return `checkpoint ${line - lines[0]} of run ${id}`;
  return `${type === 'agent' ? 'agent version' : type} ${id}`;
}
