import {
  AgentCatalogue,
  AgentPublisher,
  Backends,
  type BackendSummary,
  type CatalogueAgent,
} from '@holdpoint/agents';
import type { Json } from '@holdpoint/core';
import { type Actor, authorize, can } from '@holdpoint/tenancy';
import {
  Context,
  Field,
  InputType,
  Int,
  Mutation,
  ObjectType,
  Parent,
  PickType,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { type RequestContext, createSharedLoader } from '../graphql/request-loader';
import { JsonScalar } from '../graphql/scalars';
import { Input } from '../graphql/validation';
import { Node } from '../node/node.type';
import { Organization, VersionedInput } from '../tenancy/organization.types';

@ObjectType({ implements: Node })
export class Agent extends Node {
  @Field()
  name!: string;

  @Field({ description: 'Changes whenever the definition does. To give as `expectedVersion`.' })
  version!: string;
}

@ObjectType({ description: "An entry of the server's backends.yaml." })
class Backend {
  @Field()
  name!: string;

  @Field(() => String, { nullable: true })
  label?: string;

  @Field()
  model!: string;
}

@InputType()
class PublishAgentInput extends VersionedInput {
  @Field({ description: 'The agent file, in YAML or JSON.' })
  source!: string;

  @Field(() => JsonScalar, {
    nullable: true,
    description: "The text of the other files in the agent's folder, by relative path.",
  })
  files?: Json;
}

@ObjectType()
class PublishAgentPayload {
  @Field()
  agent!: Agent;

  @Field(() => String, { nullable: true, description: 'Null if the name was new.' })
  replacedVersion?: string;

  @Field(() => [String])
  warnings!: string[];
}

@ObjectType()
class FileProblem {
  @Field({ description: 'The source is config.yaml.' })
  file!: string;

  @Field(() => Int)
  line!: number;

  @Field()
  message!: string;
}

@ObjectType()
class AgentCheck {
  @Field(() => String, { nullable: true, description: 'Null if there is an error.' })
  name?: string;

  @Field(() => [FileProblem])
  errors!: FileProblem[];

  @Field(() => [FileProblem])
  warnings!: FileProblem[];
}

@InputType()
class DeleteAgentInput extends VersionedInput {
  @Field()
  name!: string;
}

@ObjectType()
class DeleteAgentPayload extends PickType(DeleteAgentInput, ['name'], ObjectType) {}

/** More than half of what an operation may cost. */
const ONCE_PER_OPERATION = 12_000;

@Resolver(() => Agent)
export class AgentResolver {
  private readonly usable = createSharedLoader((actor) => this.catalogue.list(actor));

  constructor(
    private readonly catalogue: AgentCatalogue,
    private readonly publisher: AgentPublisher,
    private readonly backends: Backends,
  ) {}

  @ResolveField(() => String, { nullable: true })
  description(@Parent() { definition }: CatalogueAgent) {
    return definition.description;
  }

  @ResolveField(() => [String])
  toolNames(@Parent() { definition }: CatalogueAgent): string[] {
    return definition.tools.map(({ name }) => name);
  }

  @ResolveField(() => Boolean, { description: "False for one of the operator's agents." })
  isPublished(@Parent() { definition }: CatalogueAgent): boolean {
    return definition.organizationId !== undefined;
  }

  @ResolveField(() => Boolean, {
    description: "Whether the caller's role and its `access` let them start it.",
  })
  async viewerCanStart(
    @Context() context: RequestContext,
    @Parent() { id }: CatalogueAgent,
  ): Promise<boolean> {
    if (!can(context.actor, 'agent:run:create')) return false;
    return (await this.usable.load(context)).some((agent) => agent.id === id);
  }

  @ResolveField(() => [String], { description: 'Opening messages to offer a person.' })
  suggestions(@Parent() { definition }: CatalogueAgent): string[] {
    return definition.suggestions ?? [];
  }

  @ResolveField(() => Boolean, { description: 'Whether a run can pick the demo backend.' })
  hasDemo(@Parent() { definition }: CatalogueAgent): boolean {
    return definition.demoScript !== undefined;
  }

  @ResolveField(() => String, {
    nullable: true,
    description: "The backend of a run that picks none. Null for the agent's own.",
  })
  defaultBackend(@Parent() { definition }: CatalogueAgent): Promise<string | undefined> {
    return this.backends.findDefaultName(definition);
  }

  @Query(() => AgentCheck, {
    description: 'What publishAgent would find in these files. It changes nothing.',
    complexity: ONCE_PER_OPERATION,
  })
  @Requires('agent:write')
  async checkAgent(
    @Context('actor') actor: Actor,
    @Input() input: PublishAgentInput,
  ): Promise<AgentCheck> {
    const { definition, errors, warnings } = await this.publisher.check(actor, input);
    return { name: definition?.name, errors, warnings };
  }

  @Mutation(() => PublishAgentPayload, {
    description: "Adds or replaces the organization's agent of that name.",
    complexity: ONCE_PER_OPERATION,
  })
  @Requires('agent:write')
  publishAgent(
    @Context('actor') actor: Actor,
    @Input() input: PublishAgentInput,
  ): Promise<PublishAgentPayload> {
    return this.publisher.publish(actor, input);
  }

  @Mutation(() => DeleteAgentPayload, { description: 'Runs that have started go on.' })
  @Requires('agent:write')
  async deleteAgent(
    @Context('actor') actor: Actor,
    @Input() input: DeleteAgentInput,
  ): Promise<DeleteAgentPayload> {
    await this.publisher.delete(actor, input);
    return { name: input.name };
  }
}

@Resolver(() => Organization)
export class OrganizationAgentsResolver {
  private readonly lists = createSharedLoader(async (actor) => {
    authorize(actor, 'agent:list');
    return this.catalogue.listVisible(actor);
  });

  constructor(
    private readonly catalogue: AgentCatalogue,
    private readonly serverBackends: Backends,
  ) {}

  @ResolveField(() => [Agent], {
    description:
      "By name: those that are open to the caller and, for owners and admins, all the organization's own.",
  })
  agents(@Context() context: RequestContext): Promise<CatalogueAgent[]> {
    return this.lists.load(context);
  }

  @ResolveField(() => [Backend], { description: 'Those that a run can pick, the default first.' })
  backends(@Context('actor') actor: Actor): Promise<BackendSummary[]> {
    authorize(actor, 'agent:list');
    return this.serverBackends.list();
  }
}
