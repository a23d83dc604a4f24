import { scrypt } from 'node:crypto';
import { Refusal } from '@holdpoint/core';

const MIN_LENGTH = 12;
const MAX_LENGTH = 256;
const HASH_BYTES = 32;
/** 32 MiB, three times over: one of the settings that OWASP recommends. */
const COST = { N: 2 ** 15, r: 8, p: 3, maxmem: 64 * 2 ** 20 };
const MAX_WAITING = 50;

let waiting = 0;
let last: Promise<unknown> = Promise.resolve();

export function checkNewPassword(password: string): void {
  if (password.length >= MIN_LENGTH && password.length <= MAX_LENGTH) return;
  throw new Refusal('INVALID', `A password must have ${MIN_LENGTH} to ${MAX_LENGTH} characters.`);
}

/** One at a time, so that strangers cannot fill the threads that DNS and files also need. */
export async function hashPassword(password: string, salt: string): Promise<string> {
  if (waiting >= MAX_WAITING) {
    throw new Refusal('RATE_LIMITED', 'Too many people are signing in. Try again in a moment.');
  }
  waiting += 1;
  const hash = last.then(() => derive(password, salt)).finally(() => (waiting -= 1));
  last = hash.catch(() => undefined);
  return hash;
}

function derive(password: string, salt: string): Promise<string> {
  return new Promise((resolve, reject) => {
    scrypt(password.normalize('NFKC'), salt, HASH_BYTES, COST, (error, hash) => {
      if (error) reject(error);
      else resolve(`scrypt$${COST.N}$${COST.r}$${COST.p}$${hash.toString('base64url')}`);
    });
  });
}
