import { AgentInspector, type CatalogueAgent } from '@holdpoint/agents';
import type { Actor } from '@holdpoint/tenancy';
import { Args, Context, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { AgentDefinition, AgentUpload, AgentVersion } from './agent-definition.types';
import { Agent } from './agent.types';

/** Each of these fields sends statements of its own. */
const complexity = 1000;

const VERSION = { type: () => String, nullable: true, description: 'Without it, the present one.' };

@Resolver(() => Agent)
export class AgentDefinitionResolver {
  constructor(private readonly inspector: AgentInspector) {}

  @ResolveField(() => [AgentVersion], { complexity, description: 'The latest 100, newest first.' })
  versions(@Parent() agent: CatalogueAgent): Promise<AgentVersion[]> {
    return this.inspector.versions(agent);
  }

  @ResolveField(() => AgentDefinition, {
    complexity,
    nullable: true,
    description: 'Null without the permission audit:export, or for an unknown version.',
  })
  definition(
    @Context('actor') actor: Actor,
    @Parent() agent: CatalogueAgent,
    @Args('version', VERSION) version?: string | null,
  ): Promise<AgentDefinition | undefined> {
    return this.inspector.outline(actor, agent, version ?? undefined);
  }

  @ResolveField(() => AgentUpload, {
    complexity,
    nullable: true,
    description: "Null without the permission agent:write, and for an operator's agent.",
  })
  upload(
    @Context('actor') actor: Actor,
    @Parent() agent: CatalogueAgent,
    @Args('version', VERSION) version?: string | null,
  ): Promise<AgentUpload | undefined> {
    return this.inspector.upload(actor, agent, version ?? undefined);
  }
}
