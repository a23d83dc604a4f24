import { Refusal } from '@holdpoint/core';
import { anyLength, Batcher, prepared, type TokenLimits } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { type Actor, personIn } from './actor';
import { hashSecret, looksLikeSecret } from './token-secret';

const findActorsBy = (column: string, type: string) =>
  prepared<ActorRow>(`
  SELECT encode(t.hash, 'hex') AS hash, t.id AS "tokenId", t.organization_id AS "organizationId",
         u.is_operator AND t.is_verified AS "isOperator", t.limits, ${personIn('t.is_verified')} AS user
  FROM tokens t
  JOIN members m USING (organization_id, user_id)
  JOIN users u ON u.id = t.user_id
  WHERE ${column} = ANY(${anyLength('$1', type)}) AND (t.expires_at IS NULL OR t.expires_at > now())`);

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
    const actor = looksLikeSecret(secret) && (await this.lookups.add(hashSecret(secret)));
    if (!actor) throw invalidToken();
    return actor;
  }

  /** The same token's actor as they stand now, for what outlasts a request. */
  async refresh({ tokenId }: Actor): Promise<Actor> {
    const actor = await this.refreshes.add(tokenId);
    if (!actor) throw invalidToken();
    return actor;
  }

  private async findByHash(hashes: Buffer[]): Promise<(Actor | undefined)[]> {
    const rows = await FIND_BY_HASH(this.database.manager, [hashes]);
    const actors = new Map(rows.map((row) => [row.hash, actorOf(row)]));
    return hashes.map((hash) => actors.get(hash.toString('hex')));
  }

  private async findById(ids: string[]): Promise<(Actor | undefined)[]> {
    const rows = await FIND_BY_ID(this.database.manager, [ids]);
    const actors = new Map(rows.map((row) => [row.tokenId, actorOf(row)]));
    return ids.map((id) => actors.get(id));
  }
}

function actorOf({ organizationId, user, isOperator, tokenId, limits }: ActorRow): Actor {
  return { organizationId, user, isOperator, tokenId, limits: limits ?? undefined };
}

function invalidToken(): Refusal {
  return new Refusal('UNAUTHENTICATED', 'The token is unknown, revoked or expired.');
}
