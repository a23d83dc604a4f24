import { Refusal } from '@holdpoint/core';
import { toOpaqueArraySql, Batcher, prepareStatement, type TokenLimits } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { type Actor, buildPersonSql } from './actor';
import { hashSecret, isSecretLike } from './token-secret';

const findActorsBy = (column: string, type: string) =>
  prepareStatement<ActorRow>(`
  SELECT encode(t.hash, 'hex') AS hash, t.id AS "tokenId", t.organization_id AS "organizationId",
         u.is_operator AND t.is_verified AS "isOperator", t.limits, ${buildPersonSql('t.is_verified')} AS user
  FROM tokens t
  JOIN members m USING (organization_id, user_id)
  JOIN users u ON u.id = t.user_id
  WHERE ${column} = ANY(${toOpaqueArraySql('$1', type)}) AND (t.expires_at IS NULL OR t.expires_at > now())`);

const FIND_BY_HASH = findActorsBy('t.hash', 'bytea');
const FIND_BY_ID = findActorsBy('t.id', 'uuid');

type ActorRow = Omit<Actor, 'limits'> & { hash: string; limits: TokenLimits | null };

/** Keeps no cache, so a revoked token or a changed role holds from the next request. */
@Injectable()
export class Authenticator {
  private readonly lookups = new Batcher((hashes: Buffer[]) => this.findByHash(hashes));
  private readonly refreshes = new Batcher((ids: string[]) => this.findById(ids));

  constructor(private readonly database: DataSource) {}

  async authenticate(secret: string): Promise<Actor> {
    const actor = isSecretLike(secret) && (await this.lookups.add(hashSecret(secret)));
    if (!actor) throw createInvalidTokenRefusal();
    return actor;
  }

  /** The same token's actor as they stand now, for what outlasts a request. */
  async refresh({ tokenId }: Actor): Promise<Actor> {
    const actor = await this.refreshes.add(tokenId);
    if (!actor) throw createInvalidTokenRefusal();
    return actor;
  }

  private async findByHash(hashes: Buffer[]): Promise<(Actor | undefined)[]> {
    const rows = await FIND_BY_HASH(this.database.manager, [hashes]);
    const actors = new Map(rows.map((row) => [row.hash, toActor(row)]));
    return hashes.map((hash) => actors.get(hash.toString('hex')));
  }

  private async findById(ids: string[]): Promise<(Actor | undefined)[]> {
    const rows = await FIND_BY_ID(this.database.manager, [ids]);
    const actors = new Map(rows.map((row) => [row.tokenId, toActor(row)]));
    return ids.map((id) => actors.get(id));
  }
}

function toActor({ organizationId, user, isOperator, tokenId, limits }: ActorRow): Actor {
  return { organizationId, user, isOperator, tokenId, limits: limits ?? undefined };
}

function createInvalidTokenRefusal(): Refusal {
  return new Refusal('UNAUTHENTICATED', 'The token is unknown, revoked or expired.');
}
