import { AgentCatalogue, type CatalogueAgent } from '@holdpoint/agents';
import { authorize } from '@holdpoint/tenancy';
import { Context, Field, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import type { RequestContext } from '../graphql/request-context';
import { RequestLoader } from '../graphql/request-loader';
import { Node } from '../node/node.type';
import { Organization } from '../tenancy/organization.types';

@ObjectType({ implements: Node })
class Agent extends Node {
  @Field()
  name!: string;

  @Field({ description: 'Changes whenever the definition does.' })
  version!: string;
}

@Resolver(() => Agent)
export class AgentResolver {
  @ResolveField(() => String, { nullable: true })
  description(@Parent() { definition }: CatalogueAgent) {
    return definition.description;
  }

  @ResolveField(() => [String])
  toolNames(@Parent() { definition }: CatalogueAgent): string[] {
    return definition.tools.map(({ name }) => name);
  }
}

@Resolver(() => Organization)
export class OrganizationAgentsResolver {
  private readonly lists = new RequestLoader(async (actor, ids: string[]) => {
    authorize(actor, 'agent:list');
    const agents = await this.catalogue.list(actor.organizationId);
    return ids.map(() => agents);
  });

  constructor(private readonly catalogue: AgentCatalogue) {}

  @ResolveField(() => [Agent], { description: 'The agents that can be started, by name.' })
  agents(@Context() context: RequestContext): Promise<CatalogueAgent[]> {
    return this.lists.load(context, context.actor.organizationId);
  }
}
