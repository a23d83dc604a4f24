import type { Json, Rule } from '@holdpoint/core';
import { OrganizationEntity } from '@holdpoint/database';
import { parseOrganizationRules, serializeRules } from '@holdpoint/definitions';
import {
  type Actor,
  authorize,
  checkVersion,
  OrganizationEditor,
  toVersion,
  type VersionedWrite,
} from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

interface NewRules extends VersionedWrite {
  organizationId: string;
  rules: Json;
}

interface WrittenRules {
  rules: object[];
  rulesVersion: string;
}

/** The rules that apply to every agent of an organization. */
@Injectable()
export class OrganizationRules {
  constructor(
    private readonly database: DataSource,
    private readonly organization: OrganizationEditor,
  ) {}

  async list(actor: Actor, organizationId: string): Promise<WrittenRules> {
    return toWritten(await this.listEffective(actor, organizationId));
  }

  async listEffective(actor: Actor, organizationId: string): Promise<Rule[]> {
    authorize(actor, 'organization:get', { organizationId });
    const { manager } = this.database;
    const { rules } = await manager.findOneByOrFail(OrganizationEntity, { id: organizationId });
    return rules;
  }

  async replace(actor: Actor, input: NewRules): Promise<WrittenRules> {
    const { organizationId } = input;
    authorize(actor, 'organization:write', { organizationId });
    const rules = parseOrganizationRules(input.rules);
    const written = toWritten(rules);
    await this.organization.edit(actor, 'organization:write', async ({ manager, record }) => {
      const organization = await manager.findOneByOrFail(OrganizationEntity, {
        id: organizationId,
      });
      const { rulesVersion, ...current } = toWritten(organization.rules);
      checkVersion(input, {
        subject: 'The list of rules',
        currentVersion: rulesVersion,
        current,
        proposed: { rules: written.rules },
      });
      await manager.update(OrganizationEntity, organizationId, { rules });
      await record({ type: 'rules_set', rules });
    });
    return written;
  }
}

function toWritten(inForce: Rule[]): WrittenRules {
  const rules = serializeRules(inForce);
  return { rules, rulesVersion: toVersion(rules) };
}
