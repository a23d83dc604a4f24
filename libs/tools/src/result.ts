import { formatBytes, isNestedDeeperThan, type Json, LIMITS } from '@holdpoint/core';

const CUT_MARK = `\n[Cut: the result is longer than ${formatBytes(LIMITS.toolResultBytes)}.]`;
const ERROR_CHARACTERS = 4096;
const WORD_CHARACTERS = 256;

/** JSON text as a value. It stays text where a value would be unsafe to walk or not the same. */
export function parseResult(text: string): Json {
  try {
    const value = JSON.parse(text) as Json;
    return isNestedDeeperThan(value, LIMITS.nesting) || hasInexactNumber(value) ? text : value;
  } catch {
    return text;
  }
}

/** Past 2^53 a number loses digits, which turns one id into another. */
export function hasInexactNumber(value: Json): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === 'object' && value !== null && Object.values(value).some(hasInexactNumber);
}

/** The start of a result that is too long, and a mark that says so, together within the limit. */
export function cutResult(text: string): string {
  const room = new Uint8Array(LIMITS.toolResultBytes - CUT_MARK.length);
  const { read } = new TextEncoder().encodeInto(text, room);
  return withoutLastWord(text.slice(0, read)) + CUT_MARK;
}

export function cutMessage(text: string): string {
  return text.length > ERROR_CHARACTERS
    ? `${withoutLastWord(text.slice(0, ERROR_CHARACTERS))}…`
    : text;
}

/** A secret that a cut has halved would get past redaction. */
function withoutLastWord(text: string): string {
  const tail = text.slice(-WORD_CHARACTERS).replace(/[\w.~+/=%-]+$/, '');
  return text.slice(0, -WORD_CHARACTERS) + tail;
}
