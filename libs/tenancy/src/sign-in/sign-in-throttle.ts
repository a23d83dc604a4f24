import { Refusal } from '@holdpoint/core';
import { SignInAttemptEntity } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { type EntityManager, Repository } from 'typeorm';
import { hashSecret } from '../token-secret';

const WINDOW = `interval '15 minutes'`;

/** The attempts in a window that never wait. */
const FREE = { device: 10, emailFromClient: 10, email: 50, client: 100 };

/**
 * A browser in which somebody has signed in, as in OWASP's device cookies. Whoever invites an
 * address can sign in under it from any number of browsers, so all with one `scope` count as one.
 */
export interface Device {
  email: string;
  /** `verified`, or the organization of the membership that an invitation made. */
  scope: string;
}

/** Where an attempt comes from. */
export interface AttemptSource {
  /** The IP address, or for IPv6 its network. */
  client: string;
  device?: Device;
}

type Counter = [kind: keyof typeof FREE, ...subject: string[]];

const DELETE_EXPIRED = `
  DELETE FROM sign_in_attempts WHERE subject IN (
    SELECT subject FROM sign_in_attempts WHERE expires_at < now() FOR UPDATE SKIP LOCKED
  )`;

/**
 * Further attempts are due 1, 2, 4… seconds after the window began. That allows ten more, and
 * nobody waits much longer than the guessing has gone on.
 */
const COUNT = `
  INSERT INTO sign_in_attempts AS a (subject, expires_at, count) VALUES ($1, now() + ${WINDOW}, 1)
  ON CONFLICT (subject) DO UPDATE SET count = a.count + 1
  RETURNING CASE WHEN count > $2 THEN ceil(extract(epoch FROM
    least(expires_at, expires_at - ${WINDOW} + 2 ^ least(count - $2 - 1, 10) * interval '1 second') - now()
  ))::integer ELSE 0 END AS "waitSeconds"`;

export function toDevice(email: string, isVerified: boolean, organizationId: string): Device {
  return { email, scope: isVerified ? 'verified' : organizationId };
}

/** Slows the guessing of passwords, for each address, client and device. */
@Injectable()
export class SignInThrottle {
  constructor(
    @InjectRepository(SignInAttemptEntity)
    private readonly attempts: Repository<SignInAttemptEntity>,
  ) {}

  /**
   * Counts right passwords too. Whoever invited an address can know one of its passwords, and could
   * otherwise set that to each guess in turn, and see for free which other memberships it opens.
   * Returns what to call if the password was right, since many people may share a client address.
   */
  async countSignIn(
    email: string,
    { client, device }: AttemptSource,
  ): Promise<() => Promise<unknown>> {
    if (device?.email === email) {
      try {
        await this.countOnDevice(device);
        return () => Promise.resolve();
      } catch (error) {
        // A device that has used up its attempts is counted as a stranger.
        if (!(error instanceof Refusal)) throw error;
      }
    }
    await this.count(['client', client], ['emailFromClient', email, client], ['email', email]);
    return () => this.attempts.decrement({ subject: toSubjectKey(['client', client]) }, 'count', 1);
  }

  countOnDevice({ email, scope }: Device): Promise<void> {
    return this.count(['device', email, scope]);
  }

  /** A refused attempt is rolled back, so one client cannot use up what is meant for all. */
  private async count(...counters: Counter[]): Promise<void> {
    await this.attempts.query(DELETE_EXPIRED);
    await this.attempts.manager.transaction(async (manager) => {
      for (const counter of counters) await countOrRefuse(manager, counter);
    });
  }
}

async function countOrRefuse(manager: EntityManager, counter: Counter): Promise<void> {
  const [{ waitSeconds }] = await manager.query<[{ waitSeconds: number }]>(COUNT, [
    toSubjectKey(counter),
    FREE[counter[0]],
  ]);
  if (waitSeconds <= 0) return;
  const wait = waitSeconds > 60 ? `${Math.ceil(waitSeconds / 60)} minutes` : `${waitSeconds} s`;
  throw new Refusal('RATE_LIMITED', `Too many attempts. Try again in ${wait}.`, {
    retryAfterSeconds: waitSeconds,
  });
}

function toSubjectKey(counter: Counter): Buffer {
  return hashSecret(JSON.stringify(counter));
}
