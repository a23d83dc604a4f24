import { createHash, createPublicKey, verify, type KeyObject } from 'node:crypto';

const KEY_LINE = /^ed25519:([\w-]{43})$/;
const SIGNATURE = /^[0-9a-f]{128}$/;

/** Undefined unless the text is a key as `audit key` prints it. */
export function parsePublicKey(line: string): KeyObject | undefined {
  const x = KEY_LINE.exec(line.trim())?.[1];
  return x ? createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } }) : undefined;
}

export function formatPublicKey(key: KeyObject): string {
  return `ed25519:${key.export({ format: 'jwk' }).x ?? ''}`;
}

export function computeKeyId(key: KeyObject): string {
  const der = key.export({ format: 'der', type: 'spki' });
  return createHash('sha256').update(der).digest().toString('hex', 0, 4);
}

/** The keys that an auditor chose to trust. */
export class TrustedKeys {
  private readonly known: { id: string; key: KeyObject }[];

  constructor(keys: KeyObject[]) {
    this.known = keys.map((key) => ({ id: computeKeyId(key), key }));
  }

  has(keyId: string): boolean {
    return this.known.some(({ id }) => id === keyId);
  }

  hasSigned(statement: string, signature: string, keyId: string): boolean {
    if (!SIGNATURE.test(signature)) return false;
    const [data, bytes] = [Buffer.from(statement), Buffer.from(signature, 'hex')];
    return this.known.some(({ id, key }) => id === keyId && verify(null, data, key, bytes));
  }
}
