import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { isJsonObject } from '@holdpoint/core';
import type { HostFolders } from '../host-folders';
import { truncateMessage } from '../result';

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
