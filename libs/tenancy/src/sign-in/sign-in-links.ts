import { Refusal } from '@holdpoint/core';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { parseEmail } from '../names';
import { generateSecret, hashSecret } from '../token-secret';
import { type OpenedSession, openSession } from './sessions';

const LIFETIME = '15 minutes';

const ISSUE = `
  WITH expired AS (DELETE FROM sign_in_links WHERE expires_at < now())
  INSERT INTO sign_in_links (hash, member_id, expires_at)
  SELECT $1, m.id, now() + interval '${LIFETIME}'
  FROM members m
  JOIN users u ON u.id = m.user_id
  JOIN organizations o ON o.id = m.organization_id
  WHERE u.email = $2 AND u.external_id IS NULL AND ($3::text IS NULL OR o.name = $3)
  ORDER BY m.created_at, m.id LIMIT 1
  RETURNING member_id`;

const SPEND = `
  WITH spent AS (DELETE FROM sign_in_links WHERE hash = $1 AND expires_at > now() RETURNING member_id)
  SELECT m.id, m.user_id AS "userId" FROM spent JOIN members m ON m.id = spent.member_id`;

export interface LinkRequest {
  /** Where the console is, with no slash at the end. */
  url: string;
  email: string;
  /** Where the session begins. By default, the user's oldest membership. */
  organizationName?: string;
}

@Injectable()
export class SignInLinks {
  constructor(private readonly database: DataSource) {}

  /** For whoever holds the database's own credentials: it checks no permission. */
  async issue({ url, organizationName, ...request }: LinkRequest): Promise<string> {
    const email = parseEmail(request.email);
    const secret = generateSecret();
    const issued = await this.database.query<unknown[]>(ISSUE, [
      hashSecret(secret),
      email,
      organizationName,
    ]);
    if (issued.length === 0) {
      const where = organizationName === undefined ? 'any organization' : `"${organizationName}"`;
      throw new Refusal(
        'NOT_FOUND',
        `${email} is not a member of ${where}. Add them with \`holdpoint admin add-member\`.`,
      );
    }
    // A browser never sends the fragment, so no log or link preview sees it.
    return `${url}/sign-in/link#${secret}`;
  }

  redeem(secret: string): Promise<OpenedSession> {
    return this.database.transaction(async (manager) => {
      const [member] = await manager.query<{ id: string; userId: string }[]>(SPEND, [
        hashSecret(secret),
      ]);
      if (!member) throw new Refusal('UNAUTHENTICATED', 'This link has expired or has been used.');
      const { id, userId } = member;
      return openSession(manager, { userId, method: 'link', isVerified: true, memberIds: [id] });
    });
  }
}
