import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';

const LARGEST_PATTERN = 2000;
const REPETITION = /(\)?)\{(?:\d+,)?(\d+),?\}/g;

const compiled = new LRUCache<string, RE2JS>({ max: 256 });

/** In RE2, as CEL specifies: its time is linear in the text. It throws for a bad pattern. */
export function patternOf(source: string): RE2JS {
  let pattern = compiled.get(source);
  if (pattern) return pattern;
  assertPatternIsSmall(source);
  pattern = RE2JS.compile(source);
  compiled.set(source, pattern);
  return pattern;
}

/** Compiling writes each `{n}` out, so the size is bounded first. */
export function assertPatternIsSmall(source: string): void {
  let size = source.length;
  let copies = 1;
  for (const [, group, count] of source.matchAll(REPETITION)) {
    if (group) copies *= Math.max(Number(count), 1);
    else size += Number(count);
  }
  if (size * copies > LARGEST_PATTERN) throw new Error('the pattern repeats too much');
}
