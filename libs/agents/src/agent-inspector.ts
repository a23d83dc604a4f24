import { can, type Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { AgentCatalogue, type CatalogueAgent } from './agent-catalogue';
import { toOutline } from './agent-outline';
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

  listVersions(agent: CatalogueAgent): Promise<PastVersion[]> {
    return this.repository.listVersions(agent.id);
  }

  /** For those who could read the same in an audit export. */
  async getOutline(actor: Actor, agent: CatalogueAgent, version = agent.version) {
    if (!can(actor, 'audit:export')) return undefined;
    const definition = await this.getDefinition(actor, agent, version);
    if (!definition) return undefined;
    const rules = await this.rules.listEffective(actor, actor.organizationId);
    return { version, ...toOutline(definition, rules) };
  }

  async upload(actor: Actor, agent: CatalogueAgent, version = agent.version) {
    if (!can(actor, 'agent:write') || !(await this.getDefinition(actor, agent, version))) {
      return undefined;
    }
    return (await this.repository.openVersion(version))?.upload;
  }

  /** An earlier version may have been for other organizations or groups than the present one. */
  private async getDefinition(actor: Actor, agent: CatalogueAgent, version: string) {
    if (version === agent.version) return agent.definition;
    const history = await this.listVersions(agent);
    if (!history.some((each) => each.version === version)) return undefined;
    const definition = (await this.catalogue.findVersion(version))?.definition;
    const isVisible =
      definition && (await this.catalogue.isVisible(actor, { ...agent, definition }));
    return isVisible ? definition : undefined;
  }
}
