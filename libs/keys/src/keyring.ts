import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createPrivateKey,
  createPublicKey,
  hkdfSync,
  randomBytes,
  sign,
  timingSafeEqual,
  verify,
  type KeyObject,
} from 'node:crypto';
import { formatPublicKey, computeKeyId } from '@holdpoint/core';

const KEY_ID_BYTES = 4;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
/** The PKCS #8 wrapping of an Ed25519 seed (RFC 8410). */
const ED25519_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

interface DerivedKeys {
  id: string;
  sealing: Buffer;
  tagging: Buffer;
  signing: KeyObject;
  verifying: KeyObject;
}

/** The keys that derive from the secret key. Previous secret keys still open and verify. */
export class Keyring {
  private readonly current: DerivedKeys;
  private readonly all: DerivedKeys[];

  constructor(secretKey: string, previousSecretKeys: string[] = []) {
    this.current = derive(secretKey);
    this.all = [this.current, ...previousSecretKeys.map(derive)];
  }

  get keyId(): string {
    return this.current.id;
  }

  get keyIds(): string[] {
    return this.all.map(({ id }) => id);
  }

  /** What an auditor needs to check signatures. The current key comes first. */
  listPublicKeys(): { id: string; key: string; current: boolean }[] {
    return this.all.map(({ id, verifying }) => {
      return { id, key: formatPublicKey(verifying), current: id === this.keyId };
    });
  }

  has(keyId: string): boolean {
    return this.find(keyId) !== undefined;
  }

  /** Encrypts for one purpose, such as a row's identity, so that it opens nowhere else. */
  seal(text: string, purpose: string): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.current.sealing, nonce);
    cipher.setAAD(Buffer.from(purpose));
    const sealed = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
    return Buffer.concat([Buffer.from(this.keyId, 'hex'), nonce, sealed, cipher.getAuthTag()]);
  }

  /** Undefined when no key here sealed it for this purpose, or it was changed since. */
  open(box: Buffer, purpose: string): string | undefined {
    const keys = this.find(box.toString('hex', 0, KEY_ID_BYTES));
    const bodyStart = KEY_ID_BYTES + NONCE_BYTES;
    if (!keys || box.length < bodyStart + TAG_BYTES) return undefined;
    const nonce = box.subarray(KEY_ID_BYTES, bodyStart);
    const decipher = createDecipheriv('aes-256-gcm', keys.sealing, nonce);
    decipher.setAAD(Buffer.from(purpose)).setAuthTag(box.subarray(-TAG_BYTES));
    const text = decipher.update(box.subarray(bodyStart, -TAG_BYTES));
    try {
      return Buffer.concat([text, decipher.final()]).toString();
    } catch {
      return undefined;
    }
  }

  /** A signature that anyone with the public key can check. */
  sign(statement: string): Buffer {
    return sign(null, Buffer.from(statement), this.current.signing);
  }

  hasSigned(statement: string, signature: Buffer, keyId: string): boolean {
    const keys = this.find(keyId);
    return keys !== undefined && verify(null, Buffer.from(statement), keys.verifying, signature);
  }

  /** Far cheaper than a signature, but only a holder of the secret key can check it. */
  computeTag(statement: string): Buffer {
    return computeTagWith(this.current, statement);
  }

  /** Tells a forgery from a tag made with a secret key that this process was not given. */
  checkTag(statement: string, tag: Buffer): 'valid' | 'forged' | 'unknown_key' {
    const keys = this.find(tag.toString('hex', 0, KEY_ID_BYTES));
    if (!keys) return 'unknown_key';
    const expected = computeTagWith(keys, statement);
    return tag.length === expected.length && timingSafeEqual(expected, tag) ? 'valid' : 'forged';
  }

  private find(keyId: string): DerivedKeys | undefined {
    return this.all.find(({ id }) => id === keyId);
  }
}

function derive(secretKey: string): DerivedKeys {
  const keyFor = (use: string) => Buffer.from(hkdfSync('sha256', secretKey, 'holdpoint', use, 32));
  const signing = createPrivateKey({
    key: Buffer.concat([ED25519_PREFIX, keyFor('signing')]),
    format: 'der',
    type: 'pkcs8',
  });
  const verifying = createPublicKey(signing);
  const id = computeKeyId(verifying);
  return { id, sealing: keyFor('sealing'), tagging: keyFor('tagging'), signing, verifying };
}

function computeTagWith(keys: DerivedKeys, statement: string): Buffer {
  const mac = createHmac('sha256', keys.tagging).update(statement).digest();
  return Buffer.concat([Buffer.from(keys.id, 'hex'), mac.subarray(0, TAG_BYTES)]);
}
