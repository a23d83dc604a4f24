import { Refusal } from '@holdpoint/core';
import type { SignInMethod } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import type { Actor } from '../actor';
import { parseEmail } from '../names';
import { type AttemptSource, countOnDevice, countSignIn, toDevice } from './attempts';
import { checkNewPassword, hashPassword } from './password-hash';
import { type OpenedSession, openSession, type SessionGrant } from './sessions';

const FIND_SALT =
  'SELECT password_salt AS salt FROM users WHERE email = $1 AND external_id IS NULL';

/** A sign-in and a change take turns, so that an old password opens no session after the change. */
const LOCK_USER = 'SELECT FROM users WHERE email = $1 AND external_id IS NULL FOR NO KEY UPDATE';

const FIND_OPENED = `
  SELECT u.id AS "userId", (u.password_hash = $2) IS TRUE AS "isVerified",
         array_agg(m.id ORDER BY m.created_at, m.id) AS "memberIds"
  FROM users u JOIN members m ON m.user_id = u.id
  WHERE u.email = $1 AND u.external_id IS NULL AND $2 IN (u.password_hash, m.password_hash)
  GROUP BY u.id`;

const FIND_SESSION = `
  SELECT signed_in_by AS method, is_verified AS "isVerified", member_ids AS "memberIds"
  FROM tokens WHERE id = $1`;

const SET_FOR_USER = `
  WITH replaced AS (UPDATE members SET password_hash = NULL WHERE user_id = $1)
  UPDATE users SET password_hash = $2 WHERE id = $1`;

const SET_FOR_MEMBERS = 'UPDATE members SET password_hash = $2 WHERE id = ANY($1)';

const END_OTHER_SESSIONS = `
  DELETE FROM tokens t USING tokens own
  WHERE own.id = $1 AND t.id <> own.id AND t.user_id = own.user_id AND t.signed_in_by IS NOT NULL
    AND (own.is_verified OR (NOT t.is_verified AND t.member_ids && own.member_ids))`;

type Opened = Omit<SessionGrant, 'method'>;
type Session = Omit<Opened, 'userId'> & { method: SignInMethod | null };

/**
 * A password opens what was open to whoever chose it: every membership if they were verified, and
 * otherwise that of their invitation. A user's passwords share a salt, so one hash tries them all.
 */
@Injectable()
export class Passwords {
  constructor(private readonly database: DataSource) {}

  async signIn(address: string, password: string, caller: AttemptSource): Promise<OpenedSession> {
    const email = parseEmail(address);
    const onSuccess = await countSignIn(this.database, email, caller);
    const hash = await this.hash(email, password);
    const session = await this.database.transaction(async (manager) => {
      await manager.query(LOCK_USER, [email]);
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
    const { method, isVerified } = await findSession(this.database.manager, tokenId);
    if (method === 'password') {
      await countOnDevice(this.database, toDevice(user.email, isVerified, organizationId));
    }
    const currentHash = method === 'password' && (await this.hash(user.email, current));
    const hash = await this.hash(user.email, password);

    await this.database.transaction(async (manager) => {
      await manager.query(LOCK_USER, [user.email]);
      const session = await findSession(manager, tokenId);
      if (currentHash && !covers(await findOpened(manager, user.email, currentHash), session)) {
        throw new Refusal('INVALID', 'The current password is wrong.');
      }
      if (session.isVerified) await manager.query(SET_FOR_USER, [user.id, hash]);
      else await manager.query(SET_FOR_MEMBERS, [session.memberIds, hash]);
      await manager.query(END_OTHER_SESSIONS, [tokenId]);
    });
  }

  /** An unknown address costs the same work, so that the time taken does not give it away. */
  private async hash(email: string, password: string): Promise<string> {
    const [user] = await this.database.query<{ salt: string }[]>(FIND_SALT, [email]);
    return hashPassword(password, user?.salt ?? email);
  }
}

/** For a membership that an invitation has just made. */
export async function setMemberPassword(manager: EntityManager, memberId: string, hash: string) {
  await manager.query(SET_FOR_MEMBERS, [[memberId], hash]);
}

async function findOpened(manager: EntityManager, email: string, hash: string) {
  const [opened] = await manager.query<Opened[]>(FIND_OPENED, [email, hash]);
  return opened;
}

async function findSession(manager: EntityManager, tokenId: string): Promise<Session> {
  const [session] = await manager.query<Session[]>(FIND_SESSION, [tokenId]);
  if (session?.method === 'link' || session?.method === 'password') return session;
  throw new Refusal('FORBIDDEN', 'To set a password, sign in with a link or a password.');
}

function covers(opened: Opened | undefined, session: Session): boolean {
  if (!opened) return false;
  if (session.isVerified) return opened.isVerified;
  return session.memberIds.some((id) => opened.memberIds.includes(id));
}
