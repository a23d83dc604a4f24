import { createHash, randomBytes } from 'node:crypto';

/** The prefix lets secret scanners recognize a leaked token. */
export const SECRET_PREFIX = 'hp_';
const SHAPE = /^hp_[\w-]{43}$/;

export function generateSecret(): string {
  return `${SECRET_PREFIX}${randomBytes(32).toString('base64url')}`;
}

export function isSecretLike(text: string): boolean {
  return SHAPE.test(text);
}

/** 256 random bits cannot be guessed, so a fast hash with no salt is enough. */
export function hashSecret(secret: string): Buffer {
  return createHash('sha256').update(secret).digest();
}
