import { type Person, Refusal } from '@holdpoint/core';
import { Batcher } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Actor } from './actor';
import { hashSecret, looksLikeSecret } from './token-secret';

const FIND_ACTORS = `
  SELECT encode(t.hash, 'hex') AS hash, t.id AS "tokenId", t.organization_id AS "organizationId",
         u.is_operator AS "isOperator", u.id, u.email, m.role, m.groups
  FROM tokens t
  JOIN members m USING (organization_id, user_id)
  JOIN users u ON u.id = t.user_id
  WHERE t.hash = ANY($1::bytea[]) AND (t.expires_at IS NULL OR t.expires_at > now())`;

type ActorRow = Omit<Actor, 'user'> & Person & { hash: string };

/** Keeps no cache, so a revoked token or a changed role holds from the next request. */
@Injectable()
export class Authenticator {
  private readonly lookups = new Batcher((hashes: Buffer[]) => this.findActors(hashes));

  constructor(private readonly database: DataSource) {}

  async authenticate(secret: string): Promise<Actor> {
    const actor = looksLikeSecret(secret) && (await this.lookups.add(hashSecret(secret)));
    if (!actor) throw new Refusal('UNAUTHENTICATED', 'The token is unknown, revoked or expired.');
    return actor;
  }

  private async findActors(hashes: Buffer[]): Promise<(Actor | undefined)[]> {
    const rows = await this.database.query<ActorRow[]>(FIND_ACTORS, [hashes]);
    const actors = new Map(
      rows.map(({ hash, tokenId, organizationId, isOperator, ...user }) => [
        hash,
        { organizationId, user, isOperator, tokenId },
      ]),
    );
    return hashes.map((hash) => actors.get(hash.toString('hex')));
  }
}
