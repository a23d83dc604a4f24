import type { CheckpointBody, Entry, SaltedContent } from '@holdpoint/core';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Checkpoint } from './checkpoint';

/** The first byte of a compressed body. A plain one is JSON, and begins with `{`. */
const DEFLATED = 1;
const WORTH_COMPRESSING_BYTES = 100;

/**
 * What most bodies repeat, and a short one is too short to teach the compressor.
 * Stored bodies refer to these bytes: another dictionary needs another first byte.
 */
const dictionary = Buffer.from(
  [
    '{"type":"held","holdId":"","kind":"TOOL_CALL","toolName":"","toolDescription":"",',
    '"openedAt":,"reason":"","rules":[],"votes":[]}',
    '{"type":"decided","holdId":"","by":{"id":"","outcome":"approved"}',
    '{"type":"started","user":{"id":"","email":"","role":"MEMBER","groups":[]},',
    '"agent":{"name":"","version":""},"model":"","message":"","conversationId":"","turn":1}]}',
    '{"type":"streamed","reasoning":""}},{"type":"completed"}]}',
    '"entries":[{"type":"step","text":"","calls":[{"id":"call_","name":"","arguments":"{\\""}],',
    '"usage":{"inputTokens":,"outputTokens":}},',
    '{"type":"attempt","callId":"call_","arguments":{"},"effect":"write","key":"","at":}]}',
    '{"at":,"entries":[{"type":"result","callId":"call_","attempt":1,"durationMs":,',
    '"outcome":{"kind":"succeeded","result":{"text":""}}}]}',
  ].join(''),
);

export function pack(json: Buffer): Buffer {
  if (json.length < WORTH_COMPRESSING_BYTES) return json;
  const deflated = deflateRawSync(json, { dictionary, chunkSize: json.length });
  return deflated.length < json.length - 1 ? Buffer.concat([Buffer.of(DEFLATED), deflated]) : json;
}

/** The exact bytes that were hashed. */
export function unpack(body: Buffer): Buffer {
  return body[0] === DEFLATED ? inflateRawSync(body.subarray(1), { dictionary }) : body;
}

/** What a checkpoint's hash was made from. A body that no longer inflates fails like any other change. */
export function getHashedContent({
  salt,
  body,
  digest,
}: Checkpoint): SaltedContent | { digest: Buffer } {
  if (!salt || !body) return { digest: digest ?? Buffer.alloc(0) };
  try {
    return { salt, json: unpack(body) };
  } catch {
    return { salt, json: body };
  }
}

export function parseBody(json: Buffer): CheckpointBody {
  return JSON.parse(json.toString()) as CheckpointBody;
}

/** It verifies nothing, and leaves out those that were erased. */
export function unpackBodies(checkpoints: Checkpoint[]): CheckpointBody[] {
  return checkpoints.flatMap(({ body }) => (body ? parseBody(unpack(body)) : []));
}

export function unpackEntries(checkpoints: Checkpoint[]): Entry[] {
  return unpackBodies(checkpoints).flatMap(({ entries }) => entries);
}
