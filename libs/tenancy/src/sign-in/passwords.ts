import { Refusal } from '@holdpoint/core';
import { MemberEntity, TokenEntity, UserEntity } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager, In, IsNull } from 'typeorm';
import { scrypt } from 'node:crypto';
import type { Actor } from '../actor';
import { parseEmail } from '../names';
import { type OpenedSession, openSession, type SessionGrant } from './sessions';
import { type AttemptSource, SignInThrottle, toDevice } from './sign-in-throttle';

const FIND_OPENED = `
  SELECT u.id AS "userId", (u.password_hash = $2) IS TRUE AS "isVerified",
         array_agg(m.id ORDER BY m.created_at, m.id) AS "memberIds"
  FROM users u JOIN members m ON m.user_id = u.id
  WHERE u.email = $1 AND u.external_id IS NULL AND $2 IN (u.password_hash, m.password_hash)
  GROUP BY u.id`;

const END_OTHER_SESSIONS = `
  DELETE FROM tokens t USING tokens own
  WHERE own.id = $1 AND t.id <> own.id AND t.user_id = own.user_id AND t.signed_in_by IS NOT NULL
    AND (own.is_verified OR (NOT t.is_verified AND t.member_ids && own.member_ids))`;

type Opened = Omit<SessionGrant, 'method'>;

/**
 * A password opens what was open to whoever chose it: every membership if they were verified, and
 * otherwise that of their invitation. A user's passwords share a salt, so one hash tries them all.
 */
@Injectable()
export class Passwords {
  constructor(
    private readonly database: DataSource,
    private readonly throttle: SignInThrottle,
  ) {}

  async signIn(address: string, password: string, source: AttemptSource): Promise<OpenedSession> {
    const email = parseEmail(address);
    const onSuccess = await this.throttle.countSignIn(email, source);
    const hash = await this.hash(email, password);
    const session = await this.database.transaction(async (manager) => {
      await lockUser(manager, email);
      const opened = await findOpened(manager, email, hash);
      if (!opened) throw new Refusal('UNAUTHENTICATED', 'The email or the password is wrong.');
      return openSession(manager, { ...opened, method: 'password' });
    });
    await onSuccess();
    return session;
  }

  /** A session from a one-time link needs no current password: that is how one is reset. */
  async set(
    { user, tokenId, organizationId }: Actor,
    password: string,
    current = '',
  ): Promise<void> {
    checkNewPassword(password);
    const { signedInBy, isVerified } = await findSession(this.database.manager, tokenId);
    if (signedInBy === 'password') {
      await this.throttle.countOnDevice(toDevice(user.email, isVerified, organizationId));
    }
    const currentHash = signedInBy === 'password' && (await this.hash(user.email, current));
    const passwordHash = await this.hash(user.email, password);

    await this.database.transaction(async (manager) => {
      await lockUser(manager, user.email);
      const session = await findSession(manager, tokenId);
      if (currentHash && !covers(await findOpened(manager, user.email, currentHash), session)) {
        throw new Refusal('INVALID', 'The current password is wrong.');
      }
      if (session.isVerified) {
        await manager.update(UserEntity, user.id, { passwordHash });
        await manager.update(MemberEntity, { userId: user.id }, { passwordHash: null });
      } else {
        await manager.update(MemberEntity, { id: In(session.memberIds) }, { passwordHash });
      }
      await manager.query(END_OTHER_SESSIONS, [tokenId]);
    });
  }

  /** An unknown address costs the same work, so that the time taken does not give it away. */
  private async hash(email: string, password: string): Promise<string> {
    const user = await this.database.manager.findOne(UserEntity, {
      select: { id: true, passwordSalt: true },
      where: { email, externalId: IsNull() },
    });
    return hashPassword(password, user?.passwordSalt ?? email);
  }
}

/** A sign-in and a change take turns, so that an old password opens no session after the change. */
async function lockUser(manager: EntityManager, email: string): Promise<void> {
  const where = { email, externalId: IsNull() };
  await manager.findOne(UserEntity, { where, lock: { mode: 'for_no_key_update' } });
}

async function findOpened(manager: EntityManager, email: string, hash: string) {
  const [opened] = await manager.query<Opened[]>(FIND_OPENED, [email, hash]);
  return opened;
}

async function findSession(manager: EntityManager, tokenId: string): Promise<TokenEntity> {
  const session = await manager.findOneBy(TokenEntity, { id: tokenId });
  if (session?.signedInBy === 'link' || session?.signedInBy === 'password') return session;
  throw new Refusal('FORBIDDEN', 'To set a password, sign in with a link or a password.');
}

function covers(opened: Opened | undefined, session: TokenEntity): boolean {
  if (!opened) return false;
  if (session.isVerified) return opened.isVerified;
  return session.memberIds.some((id) => opened.memberIds.includes(id));
}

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
