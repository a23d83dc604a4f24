import { can, type Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { AgentCatalogue, type CatalogueAgent } from './agent-catalogue';
import { outlineOf } from './agent-outline';
import { AgentRepository, type PastVersion } from './agent.repository';
import { OrganizationRules } from './organization-rules';

/** Shows the versions of an agent that the catalogue has found for this actor. */
@Injectable()
export class AgentInspector {
  constructor(
    private readonly repository: AgentRepository,
    private readonly catalogue: AgentCatalogue,
    private readonly rules: OrganizationRules,
  ) {}

  versions(agent: CatalogueAgent): Promise<PastVersion[]> {
    return this.repository.history(agent.id);
  }

  /** For those who could read the same in an audit export. */
  async outline(actor: Actor, agent: CatalogueAgent, version = agent.version) {
    if (!can(actor, 'audit:export')) return undefined;
    const definition = await this.definition(actor, agent, version);
    if (!definition) return undefined;
    const rules = await this.rules.inForce(actor, actor.organizationId);
    return { version, ...outlineOf(definition, rules) };
  }

  async upload(actor: Actor, agent: CatalogueAgent, version = agent.version) {
    if (!can(actor, 'agent:write') || !(await this.definition(actor, agent, version))) {
      return undefined;
    }
    return (await this.repository.openVersion(version))?.upload;
  }

  /** An earlier version may have been for other organizations or groups than the present one. */
  private async definition(actor: Actor, agent: CatalogueAgent, version: string) {
    if (version === agent.version) return agent.definition;
    const history = await this.versions(agent);
    if (!history.some((each) => each.version === version)) return undefined;
    const definition = (await this.catalogue.version(version))?.definition;
    const isVisible =
      definition && (await this.catalogue.isVisible(actor, { ...agent, definition }));
    return isVisible ? definition : undefined;
  }
}
