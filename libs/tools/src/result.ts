import { types } from 'node:util';
import { formatBytes, isNestedDeeperThan, type Json, LIMITS, isJsonObject } from '@holdpoint/core';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { HostFolders } from './host-folders';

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
export function truncateResult(text: string): string {
  const room = new Uint8Array(LIMITS.toolResultBytes - CUT_MARK.length);
  const { read } = new TextEncoder().encodeInto(text, room);
  return dropLastWord(text.slice(0, read)) + CUT_MARK;
}

export function truncateMessage(text: string): string {
  return text.length > ERROR_CHARACTERS
    ? `${dropLastWord(text.slice(0, ERROR_CHARACTERS))}…`
    : text;
}

/** A secret that a cut has halved would get past redaction. */
function dropLastWord(text: string): string {
  const tail = text.slice(-WORD_CHARACTERS).replace(/[\w.~+/=%-]+$/, '');
  return text.slice(0, -WORD_CHARACTERS) + tail;
}

/** Whatever a function returned, as JSON. Never throws, because the call has already happened. */
export function toResult(value: unknown): Json {
  try {
    const text = typeof value === 'string' ? value : serialize(value);
    if (Buffer.byteLength(text) > LIMITS.toolResultBytes) return truncateResult(text);
    return typeof value === 'string' ? text : parseResult(text);
  } catch (error) {
    return `[The call succeeded, but its result is not JSON: ${describeError(error)}]`;
  }
}

function serialize(root: unknown): string {
  const ancestors: { original: unknown; written: unknown }[] = [];
  const json = JSON.stringify(root, function (this: unknown, _key, original: unknown) {
    if (typeof original === 'bigint') return original.toString();
    if (typeof original !== 'object' || original === null) return original;
    while (ancestors.length > 0 && ancestors.at(-1)?.written !== this) ancestors.pop();
    if (ancestors.some((ancestor) => ancestor.original === original)) return '[Circular]';
    const written = toPlainValue(original);
    ancestors.push({ original, written });
    return written;
  }) as string | undefined;
  return json ?? 'null';
}

/** JSON would write each of these as `{}`. */
function toPlainValue(value: object): unknown {
  if (types.isMap(value)) return Object.fromEntries(value as Map<string, unknown>);
  if (types.isSet(value)) return [...value];
  if (types.isNativeError(value)) return { message: describeError(value) };
  return value;
}

const STACK = /\n\s+at .*|\nRequire stack:(\n- .*)*/g;
const URL_CREDENTIALS = /(?<=:\/\/)[^\s/]*@/g;
const URL_QUERY = /(:\/\/[^\s?]*)\?[^\s'"]*/g;
/** A quoted path may hold spaces. */
const ABSOLUTE_PATH = /(?<=['"])\/[^'"\n]+(?=['"])|(?:file:\/\/|(?<![\w:/.~-]))\/[^\s'"),]+/g;

/** What was thrown, without the stack, credentials or host paths that libraries put in messages. */
export function describeError(error: unknown, folders?: HostFolders): string {
  const message = isJsonObject(error) ? error.message : error;
  if (typeof message !== 'string' || !message) return 'The tool gave no reason.';
  return truncateMessage(folders?.hide(message) ?? message)
    .replace(STACK, '')
    .replace(URL_CREDENTIALS, '')
    .replace(URL_QUERY, '$1')
    .replace(ABSOLUTE_PATH, (path) => (isOnThisHost(path) ? basename(path) : path));
}

/** Tells /srv/app/ledger.json from the route /orders/7. */
function isOnThisHost(path: string): boolean {
  const [, top] = path.replace('file://', '').split('/');
  return Boolean(top) && existsSync(`/${top ?? ''}`);
}
