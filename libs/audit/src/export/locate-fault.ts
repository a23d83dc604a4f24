import type { NumberedRecord, Section } from './export-format';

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
export async function locateFault(
  expected: number,
  found: OpenedLine,
  rest: AsyncIterable<OpenedLine>,
  openSection: Section | undefined,
): Promise<Fault> {
  const { place: line, record } = found;
  if (record && record.line < expected) {
    return { kind: 'added', line, message: 'A copy of an earlier record was added.' };
  }

  let name = openSection && nameIn([openSection], expected);
  if (record?.type === 'manifest') name ??= nameIn(record.sections, expected);
  let comesLater = false;
  for await (const { record: later } of rest) {
    if (later?.line === expected) comesLater = true;
    if (later?.type === 'manifest') name ??= nameIn(later.sections, expected);
    if (later?.line === expected && later.type === 'manifest') name = 'the manifest';
  }
  name ??= `record ${expected}`;
  const subject = name.charAt(0).toUpperCase() + name.slice(1);

  if (record && comesLater) return { kind: 'reordered', line, message: `${subject} was moved.` };
  if (record) return { kind: 'removed', line, message: `${subject} was removed.` };
  if (comesLater) return { kind: 'added', line, message: `A record was added before ${name}.` };
  return { kind: 'changed', line, message: `${subject} was changed.` };
}

export function nameIn(sections: Section[], line: number): string | undefined {
  const section = sections.find(({ lines: [first, last] }) => first <= line && line <= last);
  if (!section) return undefined;
  const { type, id, lines } = section;
  if (line > lines[0]) return `checkpoint ${line - lines[0]} of run ${id}`;
  return `${type === 'agent' ? 'agent version' : type} ${id}`;
}
