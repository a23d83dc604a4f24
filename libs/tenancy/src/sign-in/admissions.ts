import { AuditLog } from '@holdpoint/audit';
import { type Person, Refusal } from '@holdpoint/core';
import { MemberEntity, UserEntity } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager, IsNull } from 'typeorm';
import { parseEmail } from '../names';
import { Roster, type Standing } from '../roster';
import { hashSecret } from '../token-secret';
import { checkNewPassword, hashPassword } from './password-hash';
import { setMemberPassword } from './passwords';
import { notAMember, type OpenedSession, openSession } from './sessions';

/** An invitation stands while its inviter could still make it, and its guest is not a member. */
const findOffersBy = (column: string) => `
  SELECT i.id, i.email, i.role, i.groups, guest.id AS "userId", guest.password_salt AS salt,
         o.id AS "organizationId", o.name AS "organizationName",
         json_build_object('id', u.id, 'email', u.email, 'role', m.role, 'groups', m.groups) AS inviter
  FROM invitations i
  JOIN users guest ON guest.email = i.email AND guest.external_id IS NULL
  JOIN organizations o ON o.id = i.organization_id
  JOIN members m ON (m.organization_id, m.user_id) = (o.id, i.inviter_id)
  JOIN users u ON u.id = m.user_id
  WHERE ${column} = $1 AND i.expires_at > now()
    AND (m.role = 'OWNER' OR (m.role = 'ADMIN' AND i.role <> 'OWNER'))
    AND NOT EXISTS (SELECT FROM members WHERE (organization_id, user_id) = (o.id, guest.id))
  ORDER BY i.created_at, i.id`;

interface Offer extends Standing {
  id: string;
  email: string;
  userId: string;
  salt: string;
  organizationId: string;
  organizationName: string;
  inviter: Person;
}

/** Turns invitations into memberships. */
@Injectable()
export class Admissions {
  constructor(
    private readonly database: DataSource,
    private readonly log: AuditLog,
  ) {}

  async describe(secret: string) {
    const { email, role, organizationName, inviter } = await this.find(secret);
    return { email, role, organizationName, inviterEmail: inviter.email };
  }

  /** The inviter has seen the link too, so the session and the password open this membership only. */
  async accept(secret: string, password: string): Promise<OpenedSession> {
    checkNewPassword(password);
    const offer = await this.find(secret);
    const hash = await hashPassword(password, offer.salt);
    return this.database.transaction(async (manager) => {
      const member = await this.admit(manager, offer);
      if (!member) throw noSuchInvitation();
      const { id, userId } = member;
      await setMemberPassword(manager, id, hash);
      return openSession(manager, {
        userId,
        method: 'password',
        isVerified: false,
        memberIds: [id],
      });
    });
  }

  /** For an address that the identity provider has verified. It accepts their open invitations. */
  async admitVerified(address: string): Promise<OpenedSession> {
    const email = parseEmail(address);
    const { manager } = this.database;
    for (const offer of await manager.query<Offer[]>(findOffersBy('i.email'), [email])) {
      await this.database.transaction((manager) => this.admit(manager, offer));
    }
    const user = await manager.findOneBy(UserEntity, { email, externalId: IsNull() });
    const oldest =
      user &&
      (await manager.findOne(MemberEntity, {
        where: { userId: user.id },
        order: { createdAt: 'ASC', id: 'ASC' },
      }));
    if (!oldest) throw notAMember();
    const { id, userId } = oldest;
    return openSession(manager, { userId, method: 'provider', isVerified: true, memberIds: [id] });
  }

  private async find(secret: string): Promise<Offer> {
    const hash = hashSecret(secret);
    const [offer] = await this.database.query<Offer[]>(findOffersBy('i.hash'), [hash]);
    if (!offer) throw noSuchInvitation();
    return offer;
  }

  /** The log names the inviter, whose decision it was. */
  private async admit(manager: EntityManager, offer: Offer): Promise<MemberEntity | undefined> {
    const { id, organizationId, inviter } = offer;
    const roster = await Roster.lock(manager, organizationId, (change) =>
      this.log.record(manager, { organizationId, user: inviter }, change),
    );
    const [stillOpen] = await manager.query<Offer[]>(findOffersBy('i.id'), [id]);
    if (!stillOpen) return undefined;
    return roster.add(offer.userId, offer);
  }
}

function noSuchInvitation(): Refusal {
  return new Refusal(
    'UNAUTHENTICATED',
    'This invitation has expired, been used or been revoked. Ask for a new one.',
  );
}
