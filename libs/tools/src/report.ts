import type { AttemptOutcome, AttemptReport, Json } from '@holdpoint/core';
import { cutMessage } from './result';

const MAX_RECEIPTS = 100;
const LABEL_CHARACTERS = 512;

export function failed(code: string, message: string): AttemptOutcome {
  return { kind: 'failed', error: { code: shortened(code), message: cutMessage(message) } };
}

export function unknown(code: string, message: string): AttemptOutcome {
  return { kind: 'unknown', error: { code, message: cutMessage(message) } };
}

export function timedOut(timeoutMs: number): AttemptOutcome {
  return unknown('timeout', `The tool did not answer within ${timeoutMs / 1000} s.`);
}

/** Of a workspace only the last segment is kept, also where the outcome quotes its path. */
export function report(outcome: AttemptOutcome, receipts: string[], workspace = ''): AttemptReport {
  const kept = receipts.filter(Boolean).slice(0, MAX_RECEIPTS).map(shortened);
  const label = workspace.split(/[/\\]/).findLast(Boolean);
  return {
    outcome: label ? relabel(outcome, workspace.replace(/[/\\]+$/, ''), label) : outcome,
    ...(kept.length > 0 && { receipts: kept }),
    ...(label && { workspaceLabel: shortened(label) }),
  };
}

function relabel(outcome: AttemptOutcome, path: string, label: string): AttemptOutcome {
  const inText = (text: string) => text.replaceAll(path, () => label);
  const inValue = (value: Json): Json => {
    if (typeof value === 'string') return inText(value);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(inValue);
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [inText(key), inValue(inner)]),
    );
  };
  return outcome.kind === 'succeeded'
    ? { ...outcome, result: inValue(outcome.result) }
    : { ...outcome, error: { ...outcome.error, message: inText(outcome.error.message) } };
}

function shortened(text: string): string {
  return text.slice(0, LABEL_CHARACTERS);
}
