import type { AgentPauseEntity } from '@holdpoint/database';
import { AgentPauses } from '@holdpoint/runs';
import type { Actor } from '@holdpoint/tenancy';
import {
  Context,
  Field,
  InputType,
  IntersectionType,
  Mutation,
  ObjectType,
  Parent,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { Requires } from '../access/requires';
import type { RequestContext } from '../graphql/request-loader';
import { Datetime } from '../graphql/scalars';
import { Input } from '../graphql/validation';
import { Organization, OrganizationInput } from '../tenancy/organization.types';
import { User, UserLoader } from '../tenancy/user';

@ObjectType()
class AgentPause {
  @Field(() => String, { nullable: true, description: 'Null for all agents.' })
  agentName!: string | null;

  @Field(() => String, { nullable: true })
  reason!: string | null;
}

@ObjectType()
class PausePayload {
  @Field({ description: 'False if that pause was already there, or there was none to lift.' })
  changed!: boolean;

  @Field(() => [AgentPause], { description: "What is paused in the caller's organization now." })
  pauses!: AgentPause[];
}

@InputType()
class ResumeAgentsEverywhereInput {
  @Field(() => String, { nullable: true, description: 'Without it, all agents.' })
  agentName?: string | null;
}

@InputType()
class PauseAgentsEverywhereInput extends ResumeAgentsEverywhereInput {
  @Field(() => String, { nullable: true, description: 'Every member who is affected can read it.' })
  reason?: string | null;
}

@InputType()
class ResumeAgentsInput extends IntersectionType(OrganizationInput, ResumeAgentsEverywhereInput) {}

@InputType()
class PauseAgentsInput extends IntersectionType(OrganizationInput, PauseAgentsEverywhereInput) {}

@Resolver(() => AgentPause)
export class PauseResolver {
  constructor(private readonly users: UserLoader) {}

  @ResolveField(() => Boolean, {
    description: "An operator's pause of every organization. Only an operator lifts it.",
  })
  isEverywhere(@Parent() pause: AgentPauseEntity): boolean {
    return pause.organizationId === null;
  }

  @ResolveField(() => User)
  pausedBy(@Context() context: RequestContext, @Parent() pause: AgentPauseEntity) {
    return this.users.loadForRow(context, pause);
  }

  @ResolveField(() => Datetime)
  pausedAt(@Parent() pause: AgentPauseEntity): Date {
    return pause.createdAt;
  }
}

@Resolver(() => Organization)
export class OrganizationPausesResolver {
  constructor(private readonly agentPauses: AgentPauses) {}

  @ResolveField(() => [AgentPause], { description: "Its own and operators', oldest first." })
  pauses(@Context('actor') actor: Actor): Promise<AgentPause[]> {
    return this.agentPauses.list(actor);
  }

  @Mutation(() => PausePayload, {
    description:
      'Once it has answered, no new call or model step of these agents starts. New runs are accepted, and wait.',
  })
  @Requires('pause:write')
  async pauseAgents(@Context('actor') actor: Actor, @Input() input: PauseAgentsInput) {
    return this.toPayload(actor, await this.agentPauses.pause(actor, input.organizationId, input));
  }

  @Mutation(() => PausePayload, {
    description: 'Lifts the one pause that `pauseAgents` makes with this input. Others stay.',
  })
  @Requires('pause:write')
  async resumeAgents(@Context('actor') actor: Actor, @Input() input: ResumeAgentsInput) {
    return this.toPayload(actor, await this.agentPauses.resume(actor, input.organizationId, input));
  }

  @Mutation(() => PausePayload, {
    description: 'For operators: `pauseAgents` in every organization.',
  })
  @Requires('pause:everywhere')
  async pauseAgentsEverywhere(
    @Context('actor') actor: Actor,
    @Input() input: PauseAgentsEverywhereInput,
  ) {
    return this.toPayload(actor, await this.agentPauses.pauseEverywhere(actor, input));
  }

  @Mutation(() => PausePayload, { description: "For operators. Organizations' own pauses stay." })
  @Requires('pause:everywhere')
  async resumeAgentsEverywhere(
    @Context('actor') actor: Actor,
    @Input() input: ResumeAgentsEverywhereInput,
  ) {
    return this.toPayload(actor, await this.agentPauses.resumeEverywhere(actor, input));
  }

  private async toPayload(actor: Actor, changed: boolean): Promise<PausePayload> {
    return { changed, pauses: await this.agentPauses.list(actor) };
  }
}
