import { Refusal } from '@holdpoint/core';
import {
  MemberEntity,
  OrganizationEntity,
  SignInLinkEntity,
  UserEntity,
} from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource, Raw } from 'typeorm';
import { parseEmail } from '../names';
import { generateSecret, hashSecret } from '../token-secret';
import { type OpenedSession, openSession } from './sessions';

const LIFETIME = '15 minutes';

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
    const members = this.database
      .createQueryBuilder(MemberEntity, 'member')
      .innerJoin(UserEntity, 'u', 'u.id = member.userId AND u.externalId IS NULL')
      .innerJoin(OrganizationEntity, 'o', 'o.id = member.organizationId')
      .where('u.email = :email', { email });
    if (organizationName !== undefined)
      members.andWhere('o.name = :organizationName', { organizationName });
    const member = await members.orderBy('member.createdAt').addOrderBy('member.id').getOne();
    if (!member) {
      const where = organizationName === undefined ? 'any organization' : `"${organizationName}"`;
      throw new Refusal(
        'NOT_FOUND',
        `${email} is not a member of ${where}. Add them with \`holdpoint admin add-member\`.`,
      );
    }
    const secret = generateSecret();
    const links = this.database.getRepository(SignInLinkEntity);
    await links.delete({ expiresAt: Raw((time) => `${time} < now()`) });
    await links.insert({
      hash: hashSecret(secret),
      memberId: member.id,
      expiresAt: () => `now() + interval '${LIFETIME}'`,
    });
    // A browser never sends the fragment, so no log or link preview sees it.
    return `${url}/sign-in/link#${secret}`;
  }

  redeem(secret: string): Promise<OpenedSession> {
    return this.database.transaction(async (manager) => {
      const hash = hashSecret(secret);
      const link = await manager.findOne(SignInLinkEntity, {
        where: { hash, expiresAt: Raw((time) => `${time} > now()`) },
        lock: { mode: 'pessimistic_write' },
      });
      if (!link) throw new Refusal('UNAUTHENTICATED', 'This link has expired or has been used.');
      await manager.delete(SignInLinkEntity, { hash });
      const { id, userId } = await manager.findOneByOrFail(MemberEntity, { id: link.memberId });
      return openSession(manager, { userId, method: 'link', isVerified: true, memberIds: [id] });
    });
  }
}
