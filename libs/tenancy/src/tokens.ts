import {
  MemberEntity,
  type Page,
  type PageRequest,
  readPage,
  TokenEntity,
} from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { In, IsNull, Repository, type SelectQueryBuilder } from 'typeorm';
import type { Actor } from './actor';
import type { IssuedToken } from './member-directory';
import { parseName } from './names';
import { OrganizationEditor } from './organization-editor';
import { authorize, can, createForbiddenRefusal, buildAccessFilter } from './permissions';

interface NewToken {
  organizationId: string;
  name: string;
  expiresInSeconds?: number | null;
}

@Injectable()
export class Tokens {
  constructor(
    @InjectRepository(TokenEntity) private readonly tokens: Repository<TokenEntity>,
    @InjectRepository(MemberEntity) private readonly members: Repository<MemberEntity>,
    private readonly organization: OrganizationEditor,
  ) {}

  listPage(actor: Actor, request: PageRequest): Promise<Page<TokenEntity>> {
    return readPage(this.queryVisibleTo(actor), request);
  }

  async find(actor: Actor, ids: readonly string[]): Promise<TokenEntity[]> {
    if (!can(actor, 'token:list')) return [];
    return this.queryVisibleTo(actor)
      .andWhere({ id: In(ids) })
      .getMany();
  }

  /** Always the actor's own, and it never outlives the API token that asked for it. */
  async create(actor: Actor, input: NewToken): Promise<IssuedToken> {
    const { organizationId, expiresInSeconds } = input;
    authorize(actor, 'token:create', { organizationId, userId: actor.user.id });
    const name = parseName(input.name, "A token's name");
    return this.organization.edit(actor, 'token:create', ({ directory, editor }) => {
      const { bounds } = editor;
      const end = Math.min(
        Date.now() + (expiresInSeconds ?? Infinity) * 1000,
        bounds.expiresAt?.getTime() ?? Infinity,
      );
      const expiresAt = end === Infinity ? null : new Date(end);
      return directory.issueToken(actor.user.id, name, { ...bounds, expiresAt });
    });
  }

  async revoke(actor: Actor, tokenId: string): Promise<void> {
    await this.organization.edit(actor, 'token:revoke', async ({ directory, editor }) => {
      const token = await directory.findToken(tokenId);
      if (!token || token.signedInBy) throw createForbiddenRefusal('token:revoke');
      authorize(editor, 'token:revoke', token);
      if ((await directory.find(token.userId))?.role === 'OWNER') authorize(editor, 'owner:write');
      await directory.revoke(token);
    });
  }

  /** For each token, whether `revoke` would let the actor. */
  async canRevokeEach(actor: Actor, tokens: TokenEntity[]): Promise<boolean[]> {
    const where = { organizationId: actor.organizationId, role: 'OWNER' } as const;
    const spared = can(actor, 'owner:write') ? [] : await this.members.findBy(where);
    return tokens.map(
      (token) =>
        can(actor, 'token:revoke', token) && !spared.some(({ userId }) => userId === token.userId),
    );
  }

  private queryVisibleTo(actor: Actor): SelectQueryBuilder<TokenEntity> {
    return this.tokens
      .createQueryBuilder('token')
      .where(buildAccessFilter(actor, 'token:list'))
      .andWhere({ signedInBy: IsNull(), limits: IsNull() });
  }
}
