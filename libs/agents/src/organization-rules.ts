import { AuditLog } from '@holdpoint/audit';
import type { Json, Rule } from '@holdpoint/core';
import { OrganizationEntity } from '@holdpoint/database';
import { parseOrganizationRules, writtenRules } from '@holdpoint/definitions';
import { authorize, type Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

/** The rules that apply to every agent of an organization. Workers read them at each claim. */
@Injectable()
export class OrganizationRules {
  constructor(
    private readonly database: DataSource,
    private readonly log: AuditLog,
  ) {}

  async list(actor: Actor, organizationId: string): Promise<object[]> {
    return writtenRules(await this.inForce(actor, organizationId));
  }

  async inForce(actor: Actor, organizationId: string): Promise<Rule[]> {
    authorize(actor, 'organization:get', { organizationId });
    const { manager } = this.database;
    const { rules } = await manager.findOneByOrFail(OrganizationEntity, { id: organizationId });
    return rules;
  }

  async replace(actor: Actor, organizationId: string, written: Json): Promise<object[]> {
    authorize(actor, 'organization:write', { organizationId });
    const rules = parseOrganizationRules(written);
    await this.database.transaction(async (manager) => {
      await manager.update(OrganizationEntity, organizationId, { rules });
      await this.log.record(manager, actor, { type: 'rules_set', rules });
    });
    return writtenRules(rules);
  }
}
