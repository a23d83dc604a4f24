import { type Head, type Person, Refusal, type TrustedKeys } from '@holdpoint/core';
import { AuditChangeEntity, OrganizationEntity } from '@holdpoint/database';
import { Keyring, loadTrustedKeys } from '@holdpoint/keys';
import { Injectable } from '@nestjs/common';
import { type DataSource, type EntityManager, IsNull, MoreThan, Not } from 'typeorm';
import {
  type Change,
  type ChangeBody,
  changeOrigin,
  changeStatement,
  extendChanges,
} from './change';
import type { ContentRecord, Period } from './export/export-format';

const PAGE_SIZE = 200;

const FIND_LOGS_WITHOUT = `
  SELECT id FROM organizations o
  WHERE NOT EXISTS (SELECT FROM audit_changes WHERE organization_id = o.id AND strpos(body, $1) > 0)`;

/** Each organization's chain of changes to its members, tokens, secrets, agents and rules. */
@Injectable()
export class AuditLog {
  constructor(private readonly keyring: Keyring) {}

  /** Call it in the change's own transaction. It locks the organization until that ends. */
  async record(
    manager: EntityManager,
    { organizationId, user }: { organizationId: string; user: Person },
    change: Change,
  ): Promise<void> {
    await lockOrganization(manager, organizationId);
    // The last signature vouches for all before it, so only the log's end needs checking.
    const start = await findBeforeLastSigned(manager, organizationId);
    let last: AuditChangeEntity | null = null;
    for await (const stored of this.readVerified(manager, organizationId, start)) last = stored;
    const next = await buildNext(manager, organizationId, last, { by: user, change });
    const { keyId } = this.keyring;
    const signature = this.keyring.sign(changeStatement(organizationId, next, keyId));
    await manager.insert(AuditChangeEntity, { ...next, keyId, signature });
  }

  /**
   * Records a change that has an id of its own in each log that lacks it, one transaction for each.
   * A log that does not verify is skipped, so that one organization cannot hold up the rest.
   */
  async recordEverywhere(database: DataSource, user: Person, change: Change): Promise<void> {
    const lacking = await database.query<{ id: string }[]>(FIND_LOGS_WITHOUT, [
      JSON.stringify(change),
    ]);
    for (const { id: organizationId } of lacking) {
      try {
        await database.transaction((manager) =>
          this.record(manager, { organizationId, user }, change),
        );
      } catch (error) {
        if (!(error instanceof AlteredLog)) throw error;
      }
    }
  }

  /** Walks the whole log, because only a later signature shows that nothing was cut from the period. */
  async *export(
    manager: EntityManager,
    organizationId: string,
    { since, until }: Period,
  ): AsyncGenerator<ContentRecord> {
    let previous = changeOrigin(organizationId).hash;
    try {
      for await (const stored of this.readVerified(manager, organizationId)) {
        const { number, hash, keyId, signature, body } = stored;
        const time = new Date((JSON.parse(body) as ChangeBody).at);
        if (since <= time && time < until) {
          yield {
            type: 'change',
            number,
            time: time.toISOString(),
            previous: previous.toString('hex'),
            hash: hash.toString('hex'),
            ...(keyId && signature && { signed: { keyId, signature: signature.toString('hex') } }),
            body,
          };
        }
        previous = hash;
      }
    } catch (error) {
      if (!(error instanceof AlteredLog)) throw error;
      yield { type: 'unverified', record: 'the log of changes', problem: error.problem };
    }
  }

  /** The changes in order. Throws an `AlteredLog` at the first that does not verify. */
  async *readVerified(
    manager: EntityManager,
    organizationId: string,
    after: Head = changeOrigin(organizationId),
  ): AsyncGenerator<AuditChangeEntity> {
    const keys = await loadTrustedKeys(manager, this.keyring);
    let head = after;
    for (;;) {
      const page = await manager.find(AuditChangeEntity, {
        where: { organizationId, number: MoreThan(head.number) },
        order: { number: 'ASC' },
        take: PAGE_SIZE,
      });
      for (const stored of page) {
        head = extendChanges(head, stored.body);
        if (stored.number !== head.number) throw new AlteredLog(`change ${head.number} is missing`);
        if (!head.hash.equals(stored.hash) || !isRightlySigned(organizationId, stored, keys)) {
          throw new AlteredLog(`change ${head.number} was altered`);
        }
        yield stored;
      }
      if (page.length < PAGE_SIZE) return;
    }
  }
}

class AlteredLog extends Refusal {
  constructor(readonly problem: string) {
    super('CONFLICT', `The organization's log of changes does not verify: ${problem}.`);
  }
}

/** For the command line, which has the database's credentials but no secret key and no user. */
export async function recordUnsigned(
  manager: EntityManager,
  organizationId: string,
  change: Change,
): Promise<void> {
  await lockOrganization(manager, organizationId);
  const last = await manager.findOne(AuditChangeEntity, {
    where: { organizationId },
    order: { number: 'DESC' },
  });
  await manager.insert(
    AuditChangeEntity,
    await buildNext(manager, organizationId, last, { by: null, change }),
  );
}

/** Makes changes take turns. Rows that refer to the organization can still be inserted. */
export function lockOrganization(
  manager: EntityManager,
  id: string,
): Promise<OrganizationEntity | null> {
  return manager.findOne(OrganizationEntity, {
    where: { id },
    lock: { mode: 'for_no_key_update' },
  });
}

async function findBeforeLastSigned(manager: EntityManager, organizationId: string) {
  const signed = await manager.findOne(AuditChangeEntity, {
    where: { organizationId, signature: Not(IsNull()) },
    order: { number: 'DESC' },
  });
  const before =
    signed &&
    (await manager.findOneBy(AuditChangeEntity, { organizationId, number: signed.number - 1 }));
  return before ?? changeOrigin(organizationId);
}

/** Its time is the database's, and never earlier than the last change's. */
async function buildNext(
  manager: EntityManager,
  organizationId: string,
  last: AuditChangeEntity | null,
  content: Omit<ChangeBody, 'at'>,
) {
  const [{ now }] = await manager.query<[{ now: Date }]>('SELECT clock_timestamp() AS now');
  const at = Math.max(now.getTime(), last?.recordedAt.getTime() ?? 0);
  const body = JSON.stringify({ at, ...content } satisfies ChangeBody);
  const head = extendChanges(last ?? changeOrigin(organizationId), body);
  return { organizationId, ...head, body, recordedAt: new Date(at) };
}

function isRightlySigned(
  organizationId: string,
  stored: AuditChangeEntity,
  keys: TrustedKeys,
): boolean {
  const { keyId, signature, body } = stored;
  if (keyId === null && signature === null) return (JSON.parse(body) as ChangeBody).by === null;
  if (!keyId || !signature) return false;
  const statement = changeStatement(organizationId, stored, keyId);
  return keys.hasSigned(statement, signature.toString('hex'), keyId);
}
