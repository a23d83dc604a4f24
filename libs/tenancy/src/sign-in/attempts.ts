import { Refusal } from '@holdpoint/core';
import type { DataSource } from 'typeorm';
import { hashSecret } from '../token-secret';

const MAX_ATTEMPTS = 10;
const WINDOW_MINUTES = 15;
const WINDOW = `${WINDOW_MINUTES} minutes`;

const FORGET = 'DELETE FROM sign_in_attempts WHERE expires_at < now()';

const COUNT = `
  INSERT INTO sign_in_attempts (subject, expires_at, count) VALUES ($1, now() + interval '${WINDOW}', 1)
  ON CONFLICT (subject) DO UPDATE SET count = sign_in_attempts.count + 1
  RETURNING count`;

/**
 * Counts right passwords too. Whoever invited an address can know one of its passwords, and could
 * otherwise set that to each guess in turn, and see for free which other memberships it opens.
 */
export async function countAttempt(database: DataSource, email: string): Promise<void> {
  await database.query(FORGET);
  const [{ count }] = await database.query<[{ count: number }]>(COUNT, [hashSecret(email)]);
  if (count <= MAX_ATTEMPTS) return;
  throw new Refusal('RATE_LIMITED', `Too many attempts for this address. Wait up to ${WINDOW}.`, {
    retryAfterSeconds: WINDOW_MINUTES * 60,
  });
}
