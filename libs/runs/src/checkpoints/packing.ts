import type { CheckpointBody, Entry } from '@holdpoint/core';
import { deflateRawSync, inflateRawSync } from 'node:zlib';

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

export function entriesIn(json: Buffer): Entry[] {
  return (JSON.parse(json.toString()) as CheckpointBody).entries;
}
