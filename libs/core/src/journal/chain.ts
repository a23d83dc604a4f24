import { createHash } from 'node:crypto';
import type { RunStatus } from '../status';

export interface ChainOwner {
  id: string;
  organizationId: string;
}

export interface Head {
  number: number;
  hash: Buffer;
}

/** The head of an empty chain. It differs for each run, so checkpoints cannot change runs. */
export function createGenesisHead(run: ChainOwner): Head {
  return { number: 0, hash: sha256(`holdpoint.run\n${run.organizationId}\n${run.id}`) };
}

export interface SaltedContent {
  salt: Buffer;
  json: Buffer;
}

/** All that erasure keeps of a body. Without the salt, it confirms no guess at the content. */
export function computeDigest({ salt, json }: SaltedContent): Buffer {
  return sha256(salt, json);
}

/** A hash covers a salted digest and not the body, so a chain still verifies without its content. */
export function extend(
  head: Head,
  link: { format: number } & (SaltedContent | { digest: Buffer }),
): Head {
  const digest = 'json' in link ? computeDigest(link) : link.digest;
  return { number: head.number + 1, hash: sha256(head.hash, Buffer.of(link.format), digest) };
}

/** What a head's tag vouches for. */
export function buildHeadStatement(run: ChainOwner, { number, hash }: Head): string {
  return ['holdpoint.head', run.organizationId, run.id, number, hash.toString('hex')].join('\n');
}

/** What a signature vouches for. */
export function buildSignedStatement(
  run: ChainOwner,
  head: Head,
  status: RunStatus,
  keyId: string,
): string {
  return [buildHeadStatement(run, head), status, keyId].join('\n');
}

function sha256(...parts: (string | Buffer)[]): Buffer {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part);
  return hash.digest();
}
