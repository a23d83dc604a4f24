import { Refusal, type Role } from '@holdpoint/core';
import { InvitationEntity, type Page, type PageRequest, readPage } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { v7 as uuid } from 'uuid';
import type { Actor } from '../actor';
import { parseEmail, parseGroups } from '../names';
import { OrganizationEditor } from '../organization-editor';
import { authorize, createForbiddenRefusal } from '../permissions';
import { generateSecret, hashSecret } from '../token-secret';
import { checkVersion, toVersion, type VersionedWrite } from '../versions/versions';
import { buildAccessFilter } from '../access-filters';

const LIFETIME_MS = 7 * 24 * 3_600_000;

interface NewInvitation extends VersionedWrite {
  organizationId: string;
  email: string;
  role: Role;
  groups?: string[] | null;
}

/** Creates and revokes invitations. `InvitationAcceptor` turns them into memberships. */
@Injectable()
export class Invitations {
  constructor(
    @InjectRepository(InvitationEntity) private readonly invitations: Repository<InvitationEntity>,
    private readonly organization: OrganizationEditor,
  ) {}

  listPage(actor: Actor, request: PageRequest): Promise<Page<InvitationEntity>> {
    const invitations = this.invitations.createQueryBuilder('invitation');
    return readPage(invitations.where(buildAccessFilter(actor, 'member:write')), request);
  }

  /** Replaces an earlier one. A member cannot be invited: the link would open their membership. */
  async create(actor: Actor, { organizationId, role, ...input }: NewInvitation) {
    authorize(actor, 'member:write', { organizationId });
    const email = parseEmail(input.email);
    const groups = parseGroups(input.groups ?? []);
    const [id, secret] = [uuid(), generateSecret()];
    return this.organization.edit(
      actor,
      'member:write',
      async ({ directory, editor, manager, record }) => {
        if (role === 'OWNER') authorize(editor, 'owner:write');
        if (await directory.find(await directory.ensureUser(email))) {
          throw new Refusal('CONFLICT', `${email} is already a member.`);
        }
        const earlier = await manager.findOneBy(InvitationEntity, { organizationId, email });
        checkVersion(input, {
          subject: `An invitation for ${email}`,
          currentVersion: earlier ? toInvitationVersion(earlier) : undefined,
          current: earlier && {
            role: earlier.role,
            groups: earlier.groups,
            link: `made at ${earlier.createdAt.toISOString()}`,
          },
          proposed: { role, groups, link: 'a new one' },
        });
        await manager.delete(InvitationEntity, { organizationId, email });
        await manager.insert(InvitationEntity, {
          id,
          organizationId,
          inviterId: actor.user.id,
          email,
          role,
          groups,
          hash: hashSecret(secret),
          expiresAt: new Date(Date.now() + LIFETIME_MS),
        });
        await record({ type: 'invitation_created', email, role, groups });
        return { invitation: await manager.findOneByOrFail(InvitationEntity, { id }), secret };
      },
    );
  }

  async revoke(actor: Actor, id: string): Promise<void> {
    const { organizationId } = actor;
    await this.organization.edit(actor, 'member:write', async ({ manager, record }) => {
      const invitation = await manager.findOneBy(InvitationEntity, { organizationId, id });
      if (!invitation) throw createForbiddenRefusal('member:write');
      const { email, role, groups } = invitation;
      await manager.delete(InvitationEntity, id);
      await record({ type: 'invitation_revoked', email, role, groups });
    });
  }
}

/** An invitation never changes: a later one replaces it, under another id. */
export function toInvitationVersion({ id }: InvitationEntity): string {
  return toVersion({ id });
}
