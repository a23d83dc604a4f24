import { createHash, randomUUID } from 'node:crypto';
import { getEndingAfter, type Entry, type RunStatus } from '@holdpoint/core';
import {
  type ContentRecord,
  listEntries,
  EXPORT_FORMAT,
  type ExportRecord,
  type HeaderRecord,
  sealStatement,
  type Section,
  formatUnsealedLine,
  appendSeal,
} from './export-format';

/** A long export has several manifests, so that its writer need not remember every run. */
const SECTIONS_PER_MANIFEST = 500;

interface Signer {
  keyId: string;
  sign(statement: string): Buffer;
}

/** The lines of an export, each with its line break. Give it only content that has been verified. */
export async function* writeExport(
  signer: Signer,
  about: Pick<HeaderRecord, 'organizationId' | 'scope' | 'by'>,
  content: AsyncIterable<ContentRecord> | Iterable<ContentRecord>,
): AsyncGenerator<string> {
  const [id, now] = [randomUUID(), new Date()];
  const digest = createHash('sha256');
  let line = 0;
  const seal = (record: ExportRecord): string => {
    const unsealed = formatUnsealedLine(++line, record);
    const signature = signer.sign(sealStatement(id, unsealed));
    const text = `${appendSeal(unsealed, signature.toString('hex'))}\n`;
    digest.update(text);
    return text;
  };

  const { keyId } = signer;
  yield seal({
    type: 'header',
    format: EXPORT_FORMAT,
    id,
    keyId,
    ...about,
    time: now.toISOString(),
  });

  const sections: Section[] = [];
  let final = !('until' in about.scope) || new Date(about.scope.until) <= now;
  let checkpoints = 0;
  let ending: RunStatus | null = null;
  for await (const record of content) {
    if (record.type !== 'checkpoint' && sections.length >= SECTIONS_PER_MANIFEST) {
      yield seal({ type: 'manifest', sections: sections.splice(0) });
    }
    yield seal(record);
    sections.push(...listSectionsBegunBy(record, line));
    if (record.type === 'run') [checkpoints, ending] = [record.checkpoints, null];
    if (record.type === 'unverified') final = false;
    if (record.type === 'checkpoint') {
      const entries = listEntries(record);
      ending = getEndingAfter(ending, entries);
      if (record.number === checkpoints) final &&= isFinal(ending, entries);
    }
  }
  yield seal({ type: 'manifest', sections });
  yield seal({ type: 'trailer', final, sha256: digest.copy().digest('hex') });
}

/** A failed run can be retried until it is erased. */
function isFinal(ending: RunStatus | null, lastEntries: Entry[]): boolean {
  const isErased = lastEntries.some(({ type }) => type === 'erased');
  return isErased || ending === 'COMPLETED' || ending === 'CANCELLED';
}

function listSectionsBegunBy(record: ContentRecord, line: number): Section[] {
  switch (record.type) {
    case 'run':
      return [{ type: 'run', id: record.id, lines: [line, line + record.checkpoints] }];
    case 'agent':
      return [{ type: 'agent', id: record.version, lines: [line, line] }];
    case 'change':
      return [{ type: 'change', id: String(record.number), lines: [line, line] }];
    case 'checkpoint':
    case 'unverified':
      return [];
  }
}
