import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { assertPatternIsSmall } from '../agent/pattern';

const compiled = new LRUCache<string, RE2JS>({ max: 256 });

/** In RE2, as CEL specifies: its time is linear in the text. It throws for a bad pattern. */
export function compileConditionPattern(source: string): RE2JS {
  let pattern = compiled.get(source);
  if (pattern) return pattern;
  assertPatternIsSmall(source);
  pattern = RE2JS.compile(source);
  compiled.set(source, pattern);
  return pattern;
}
