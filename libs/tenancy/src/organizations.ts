import { AuditLog } from '@holdpoint/audit';
import { Refusal } from '@holdpoint/core';
import { OrganizationEntity, violates } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { v7 as uuid } from 'uuid';
import type { Actor } from './actor';
import { parseName } from './names';
import { authorize } from './permissions';
import { Roster } from './roster';

@Injectable()
export class Organizations {
  constructor(
    private readonly database: DataSource,
    private readonly log: AuditLog,
  ) {}

  of(actor: Actor): Promise<OrganizationEntity> {
    return this.database.manager.findOneByOrFail(OrganizationEntity, { id: actor.organizationId });
  }

  /** The actor becomes its owner, with a token for it that ends when their present one does. */
  async create(actor: Actor, name: string): Promise<{ organizationId: string; secret: string }> {
    authorize(actor, 'organization:name');
    const id = uuid();
    return withUniqueName(name, (name) =>
      this.database.transaction(async (manager) => {
        const home = await Roster.lockFor(manager, actor, this.log);
        const { user, bounds } = await home.refresh(actor);
        await manager.insert(OrganizationEntity, { id, name });
        const roster = await Roster.lockFor(manager, { ...actor, organizationId: id }, this.log);
        await roster.add(user.id, { role: 'OWNER', groups: [] });
        const { secret } = await roster.issueToken(user.id, 'first owner', bounds);
        return { organizationId: id, secret };
      }),
    );
  }

  async setRetention(actor: Actor, organizationId: string, days: number | null): Promise<void> {
    authorize(actor, 'organization:write', { organizationId });
    await this.database.transaction(async (manager) => {
      await this.log.record(manager, actor, { type: 'retention_set', days });
      await manager.update(OrganizationEntity, organizationId, { retentionDays: days });
    });
  }

  async rename(actor: Actor, organizationId: string, name: string): Promise<void> {
    authorize(actor, 'organization:name', { organizationId });
    await withUniqueName(name, (name) =>
      this.database.manager.update(OrganizationEntity, organizationId, { name }),
    );
  }
}

async function withUniqueName<Result>(
  text: string,
  write: (name: string) => Promise<Result>,
): Promise<Result> {
  const name = parseName(text, "The organization's name");
  try {
    return await write(name);
  } catch (error) {
    if (!violates(error, 'organization_name_is_unique')) throw error;
    throw new Refusal('CONFLICT', `An organization named "${name}" already exists.`);
  }
}
