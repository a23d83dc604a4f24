import type { z } from 'zod';
import type { Source } from '../loading';
import type { Problems } from '../problems';
import { findLine } from '../reading/parse-yaml';

const KINDS: Record<string, string> = {
  string: 'text. Put it in quotes',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
  array: 'a list',
};

/** Validates a file's data, and reports each error at its line. */
export function check<T>(
  schema: z.ZodType<T>,
  { file, root }: Source,
  problems: Problems,
): T | undefined {
  const result = schema.safeParse(root.value, { error: explain });
  const errors = (result.error?.issues ?? [])
    .flatMap(toFindings)
    .map(({ path, message }) => ({ file, line: findLine(root, path), message }));
  for (const error of errors.sort((a, b) => a.line - b.line)) problems.errors.push(error);
  return result.data;
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') return issue.keys.map(() => 'unknown key').join('\n');
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return 'is required';
  if (issue.input === null) return 'has no value. Give it one, or check the indentation below it';
  return `must be ${KINDS[issue.expected] ?? `a ${issue.expected}`}`;
}

function toFindings(issue: z.core.$ZodIssue): { path: PropertyKey[]; message: string }[] {
  const { path, message } = issue;
  if (issue.code === 'unrecognized_keys') {
    const lines = message.split('\n');
    return issue.keys.map((key, at) => ({ path: [...path, key], message: lines[at] ?? message }));
  }
  if (issue.code === 'invalid_union') {
    // The choice that has the value's type is the one that was meant.
    const meant = issue.errors.find((misses) => !misses.some(isWrongType));
    if (meant)
      return meant.flatMap((miss) => toFindings({ ...miss, path: [...path, ...miss.path] }));
  }
  if (issue.code === 'invalid_key') {
    const label = formatLabel(path.slice(0, -1));
    return issue.issues.map((inner) => ({ path, message: `${label}: ${inner.message}` }));
  }
  // The key that such a message is about may be a secret, so it must not appear in a label.
  if (message.startsWith('unknown key')) return [{ path, message }];
  return [{ path, message: `${formatLabel(path)}: ${message}` }];
}

function isWrongType({ code, path }: z.core.$ZodIssue): boolean {
  return code === 'invalid_type' && path.length === 0;
}

function formatLabel(path: PropertyKey[]): string {
  // A header or variable without a value is likely a bare token, so their names are left out.
  const secretive = path.findIndex((key) => key === 'headers' || key === 'env');
  const shown = secretive < 0 ? path : path.slice(0, secretive + 1);
  const names = shown.map(String).map((key) => (/^[\w$-]{1,32}$/.test(key) ? key : '…'));
  return names.join('.') || 'the file';
}
