import { isJsonObject } from '../json';
import type { AttemptReport } from './tool';

/** Anything shorter would also match ordinary text. */
const SHORTEST = 8;

type Replacement = [needle: string, replacement: string];

/** Takes known secrets and host paths out of text, before it is recorded. */
export class Redactor {
  private readonly replacements: Replacement[];

  constructor({ secrets, paths }: { secrets: string[]; paths: Replacement[] }) {
    const replace = (needles: string[], replacement: string) =>
      [...new Set(needles.filter(({ length }) => length >= SHORTEST).flatMap(spellings))].map(
        (needle): Replacement => [needle, replacement],
      );
    this.replacements = [
      ...replace(secrets, '[redacted]'),
      ...paths.flatMap(([path, placeholder]) => replace([path], placeholder)),
    ].sort(([a], [b]) => b.length - a.length);
  }

  text(text: string): string {
    return this.replacements.reduce(
      (rest, [needle, mark]) => rest.replaceAll(needle, () => mark),
      text,
    );
  }

  value<T>(value: T): T {
    if (typeof value === 'string') return this.text(value) as T;
    if (Array.isArray(value)) return value.map((item: unknown) => this.value(item)) as T;
    if (!isJsonObject(value)) return value;
    const entries = Object.entries(value).map(([key, item]) => [this.text(key), this.value(item)]);
    return Object.fromEntries(entries) as T;
  }

  report({ outcome, modelText, images, receipts, workspaceLabel }: AttemptReport): AttemptReport {
    return {
      outcome:
        outcome.kind === 'succeeded'
          ? { kind: outcome.kind, result: this.value(outcome.result) }
          : { kind: outcome.kind, error: this.value(outcome.error) },
      modelText: this.value(modelText),
      images,
      receipts: this.value(receipts),
      workspaceLabel: this.value(workspaceLabel),
    };
  }

  /** Splits text that is still coming into what may be shown, and an end that may begin a secret. */
  split(text: string): [shown: string, undecided: string] {
    let cut = text.length;
    for (let before = -1; before !== cut;) {
      before = cut;
      for (const [needle] of this.replacements) cut = startOfMatchAcross(text, needle, cut);
    }
    return [this.text(text.slice(0, cut)), text.slice(cut)];
  }
}

/** Where a match begins that reaches past the cut, or may once more text comes. Else the cut. */
function startOfMatchAcross(text: string, needle: string, cut: number): number {
  for (let start = Math.max(0, cut - needle.length + 1); start < cut; start += 1) {
    if (needle.startsWith(text.slice(start, start + needle.length))) return start;
  }
  return cut;
}

/** As it is, and as it reads inside a URL or inside JSON text. */
function spellings(needle: string): string[] {
  return [needle, encodeURIComponent(needle.toWellFormed()), JSON.stringify(needle).slice(1, -1)];
}
