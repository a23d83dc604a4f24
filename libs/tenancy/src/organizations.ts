import { AuditLog, lockOrganization } from '@holdpoint/audit';
import { Refusal } from '@holdpoint/core';
import { OrganizationEntity, violates } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { v7 as uuid } from 'uuid';
import type { Actor } from './actor';
import { MemberDirectory } from './member-directory';
import { parseName } from './names';
import { OrganizationEditor } from './organization-editor';
import { authorize, createForbiddenRefusal } from './permissions';
import { checkVersion, toVersion, type VersionedWrite } from './versions';

type Limits = Pick<OrganizationEntity, 'maxConcurrentRuns' | 'maxMonthlyCostUsd'>;

type VersionedLimits = Limits & { version: string };

interface NewRetention extends VersionedWrite {
  organizationId: string;
  days?: number | null;
}

@Injectable()
export class Organizations {
  constructor(
    @InjectRepository(OrganizationEntity)
    private readonly organizations: Repository<OrganizationEntity>,
    private readonly log: AuditLog,
    private readonly organization: OrganizationEditor,
  ) {}

  getCurrent(actor: Actor): Promise<OrganizationEntity> {
    return this.organizations.findOneByOrFail({ id: actor.organizationId });
  }

  /** The actor becomes its owner, with a token for it that ends when their present one does. */
  async create(actor: Actor, name: string): Promise<{ organizationId: string; secret: string }> {
    authorize(actor, 'organization:name');
    const id = uuid();
    return withUniqueName(name, (name) =>
      this.organizations.manager.transaction(async (manager) => {
        const home = await MemberDirectory.lockFor(manager, actor, this.log);
        const { user, bounds } = await home.refresh(actor);
        await manager.insert(OrganizationEntity, { id, name });
        const author = { ...actor, organizationId: id };
        const directory = await MemberDirectory.lockFor(manager, author, this.log);
        await directory.add(user.id, { role: 'OWNER', groups: [] });
        const { secret } = await directory.issueToken(user.id, 'first owner', bounds);
        return { organizationId: id, secret };
      }),
    );
  }

  async getRetention(actor: Actor): Promise<{ days: number | null; version: string }> {
    return toRetention(await this.getCurrent(actor));
  }

  async setRetention(actor: Actor, input: NewRetention): Promise<void> {
    const { organizationId, days = null } = input;
    authorize(actor, 'organization:write', { organizationId });
    await this.organization.edit(actor, 'organization:write', async ({ manager, record }) => {
      const { version, ...current } = toRetention(
        await manager.findOneByOrFail(OrganizationEntity, { id: organizationId }),
      );
      checkVersion(input, {
        subject: 'The retention period',
        currentVersion: version,
        current,
        proposed: { days },
      });
      await record({ type: 'retention_set', days });
      await manager.update(OrganizationEntity, organizationId, { retentionDays: days });
    });
  }

  async getLimits(actor: Actor): Promise<VersionedLimits> {
    authorize(actor, 'limit:get');
    return toVersionedLimits(await this.getCurrent(actor));
  }

  /** Of any organization, whose own log names the operator. A limit that is left out stays. */
  async setLimits(
    actor: Actor,
    id: string,
    changes: Partial<Limits> & VersionedWrite,
  ): Promise<VersionedLimits> {
    authorize(actor, 'limit:write');
    return this.organizations.manager.transaction(async (manager) => {
      const found = await lockOrganization(manager, id);
      if (!found) throw createForbiddenRefusal('limit:write');
      const {
        maxConcurrentRuns = found.maxConcurrentRuns,
        maxMonthlyCostUsd = found.maxMonthlyCostUsd,
      } = changes;
      const limits = { maxConcurrentRuns, maxMonthlyCostUsd };
      const { version, ...current } = toVersionedLimits(found);
      checkVersion(changes, {
        subject: 'The set of limits',
        currentVersion: version,
        current,
        proposed: limits,
      });
      const author = { organizationId: found.id, user: actor.user };
      await this.log.record(manager, author, { type: 'limits_set', ...limits });
      await manager.update(OrganizationEntity, id, limits);
      return toVersionedLimits(limits);
    });
  }

  async rename(actor: Actor, organizationId: string, name: string): Promise<void> {
    authorize(actor, 'organization:name', { organizationId });
    await withUniqueName(name, (name) => this.organizations.update(organizationId, { name }));
  }
}

function toRetention({ retentionDays: days }: OrganizationEntity) {
  return { days, version: toVersion({ days }) };
}

function toVersionedLimits({ maxConcurrentRuns, maxMonthlyCostUsd }: Limits): VersionedLimits {
  const limits = { maxConcurrentRuns, maxMonthlyCostUsd };
  return { ...limits, version: toVersion(limits) };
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
