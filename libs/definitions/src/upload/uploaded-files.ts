import { formatBytes, isJsonObject, LIMITS, type Json, type JsonObject } from '@holdpoint/core';
import { posix, sep } from 'node:path';
import { toProblem, type Problem } from '../problems';
import type { FileSource } from '../reading/file-source';
import { DATA_FILE } from '../folder/folder-index';
import { createAllowance, parseIfReadable } from '../reading/parse-yaml';

export const CONFIG_FILE = 'config.yaml';

const MOST_FILES = 1000;
const LONGEST_PATH = 255;

/** An agent's folder as text: `source` is its config.yaml, and `files` the rest by relative path. */
export interface AgentUpload {
  source: string;
  files: Record<string, string>;
}

/** The upload as a folder at `.` that exists only in memory, or why it cannot be one. */
export function createUploadSource(source: string, files: unknown): FileSource | Problem {
  const refusal = (message: string) => toProblem(CONFIG_FILE, message);
  if (!isJsonObject(files)) return refusal('"files" must map relative paths to text');
  const entries = Object.entries(files);
  if (entries.length > MOST_FILES) return refusal(`an upload can have at most ${MOST_FILES} files`);

  const texts = new Map([[CONFIG_FILE, Buffer.from(source)]]);
  let bytes = Buffer.byteLength(source);
  for (const [given, text] of entries) {
    const path = given.replaceAll('\\', '/').replace(/^\.\//, '');
    if (!isInsideFolder(path))
      return refusal(
        `a path in "files" must be relative, without "..", and at most ${LONGEST_PATH} characters long`,
      );
    if (typeof text !== 'string') return toProblem(path, 'must be text');
    if (texts.has(path)) return toProblem(path, 'is given twice. "source" is the config.yaml');
    texts.set(path, Buffer.from(text));
    bytes += Buffer.byteLength(path) + Buffer.byteLength(text);
  }
  if (bytes > LIMITS.agentFileBytes) {
    return refusal(`the upload is larger than the limit of ${formatBytes(LIMITS.agentFileBytes)}`);
  }
  const listings = buildListings([...texts.keys()]);
  const both = [...texts.keys()].find((path) => listings.has(path));
  if (both !== undefined) return toProblem(both, 'is both a file and a folder');
  const keyOf = (path: string) => path.replaceAll(sep, '/');
  return {
    kind: (path) =>
      texts.has(keyOf(path)) ? 'file' : listings.has(keyOf(path)) ? 'folder' : undefined,
    list: (folder) => [...(listings.get(keyOf(folder)) ?? [])],
    read: (file, maxBytes) => (texts.get(keyOf(file)) ?? Buffer.alloc(0)).subarray(0, maxBytes),
  };
}

/** For comparing uploads key by key: the agent file's own keys, and each other file by its path. */
export function toUploadData({ source, files }: AgentUpload): JsonObject {
  const allowance = createAllowance();
  const toData = (text: string) => (parseIfReadable(text, allowance) ?? { value: text }).value;
  const config = toData(source);
  const others = Object.entries(files).map(([path, text]): [string, Json] => [
    path,
    DATA_FILE.test(path) ? toData(text) : text,
  ]);
  return {
    ...Object.fromEntries(others),
    ...(isJsonObject(config) ? config : { [CONFIG_FILE]: config }),
  };
}

function isInsideFolder(path: string): boolean {
  return (
    path.length <= LONGEST_PATH &&
    !/^\w:|\p{Cc}/u.test(path) &&
    path.split('/').every((name) => !['', '.', '..'].includes(name))
  );
}

function buildListings(paths: string[]): Map<string, Set<string>> {
  const listings = new Map<string, Set<string>>();
  for (let path of paths) {
    for (; path !== '.'; path = posix.dirname(path)) {
      const folder = posix.dirname(path);
      listings.set(folder, (listings.get(folder) ?? new Set<string>()).add(posix.basename(path)));
    }
  }
  return listings;
}
