import { type Head, type Person, Refusal, type TrustedKeys } from '@holdpoint/core';
import { Keyring, trustedKeys } from '@holdpoint/keys';
import { Injectable } from '@nestjs/common';
import type { DataSource, EntityManager } from 'typeorm';
import {
  type Change,
  type ChangeBody,
  changeOrigin,
  changeStatement,
  extendChanges,
} from './change';
import { appendChange, lockLog, readChanges, type StoredChange } from './stored-changes';

const LOGS_WITHOUT = `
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
    const log = await lockLog(manager, organizationId);
    // The last signature vouches for all before it, so only the log's end needs checking.
    let head = log.beforeLastSigned;
    for await (const stored of this.verified(manager, organizationId, head)) head = stored;
    await appendChange(manager, { ...log, head }, { by: user, change }, (next) => {
      const { keyId } = this.keyring;
      return { keyId, signature: this.keyring.sign(changeStatement(organizationId, next, keyId)) };
    });
  }

  /**
   * Records a change that has an id of its own in each log that lacks it, one transaction for each.
   * A log that does not verify is passed over, so that one organization cannot hold up the rest.
   */
  async recordEverywhere(database: DataSource, user: Person, change: Change): Promise<void> {
    const lacking = await database.query<{ id: string }[]>(LOGS_WITHOUT, [JSON.stringify(change)]);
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

  /** The changes in order. Throws an `AlteredLog` at the first that does not verify. */
  async *verified(
    manager: EntityManager,
    organizationId: string,
    after: Head = changeOrigin(organizationId),
  ): AsyncGenerator<StoredChange> {
    const keys = await trustedKeys(manager, this.keyring);
    let head = after;
    for await (const stored of readChanges(manager, organizationId, after.number)) {
      head = extendChanges(head, stored.body);
      if (stored.number !== head.number) throw new AlteredLog(`change ${head.number} is missing`);
      if (!head.hash.equals(stored.hash) || !isRightlySigned(organizationId, stored, keys)) {
        throw new AlteredLog(`change ${head.number} was altered`);
      }
      yield stored;
    }
  }
}

function isRightlySigned(organizationId: string, stored: StoredChange, keys: TrustedKeys): boolean {
  const { keyId, signature, body } = stored;
  if (keyId === null && signature === null) return (JSON.parse(body) as ChangeBody).by === null;
  if (!keyId || !signature) return false;
  const statement = changeStatement(organizationId, stored, keyId);
  return keys.hasSigned(statement, signature.toString('hex'), keyId);
}

export class AlteredLog extends Refusal {
  constructor(readonly problem: string) {
    super('CONFLICT', `The organization's log of changes does not verify: ${problem}.`);
  }
}

/** For whoever has the database's credentials and no secret key. It names nobody. */
export async function recordUnsigned(
  manager: EntityManager,
  organizationId: string,
  change: Change,
): Promise<void> {
  const log = await lockLog(manager, organizationId);
  await appendChange(manager, log, { by: null, change }, () => ({ keyId: null, signature: null }));
}
