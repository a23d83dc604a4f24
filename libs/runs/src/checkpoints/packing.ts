import type { CheckpointBody, Entry, SaltedContent } from '@holdpoint/core';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Checkpoint } from './checkpoint';

/** The first byte of a compressed body. A plain one is JSON, and begins with `{`. */
const DEFLATED = 1;
const WORTH_COMPRESSING_BYTES = 400;

export function pack(json: Buffer): Buffer {
  if (json.length < WORTH_COMPRESSING_BYTES) return json;
  const deflated = deflateRawSync(json);
  return deflated.length < json.length - 1 ? Buffer.concat([Buffer.of(DEFLATED), deflated]) : json;
}

/** The exact bytes that were hashed. */
export function unpack(body: Buffer): Buffer {
  return body[0] === DEFLATED ? inflateRawSync(body.subarray(1)) : body;
}

/** What a checkpoint's hash was made from. A body that no longer inflates fails like any other change. */
export function contentOf({ salt, body, digest }: Checkpoint): SaltedContent | { digest: Buffer } {
  if (!salt || !body) return { digest: digest ?? Buffer.alloc(0) };
  try {
    return { salt, json: unpack(body) };
  } catch {
    return { salt, json: body };
  }
}

export function entriesIn(json: Buffer): Entry[] {
  return (JSON.parse(json.toString()) as CheckpointBody).entries;
}
