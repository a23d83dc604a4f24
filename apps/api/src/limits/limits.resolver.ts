import { RunStatistics } from '@holdpoint/runs';
import { type Actor, Organizations } from '@holdpoint/tenancy';
import {
  Context,
  Field,
  Float,
  InputType,
  Int,
  Mutation,
  ObjectType,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { IsOptional, Min } from 'class-validator';
import { Requires } from '../access/requires';
import { Input } from '../graphql/validation';
import { VERSION } from '../graphql/version-fields';
import { Organization, VersionedInput } from '../tenancy/organization.types';

@ObjectType({ description: 'Null is no limit.' })
class OrganizationLimits {
  @Field(() => Int, { nullable: true })
  maxConcurrentRuns!: number | null;

  @Field(() => Float, { nullable: true, description: 'For each calendar month, in UTC.' })
  maxMonthlyCostUsd!: number | null;

  @Field(VERSION)
  version!: string;
}

@InputType({ description: 'A limit that is left out stays as it is. Null removes it.' })
class SetOrganizationLimitsInput extends VersionedInput {
  @Field(() => Int, { nullable: true })
  @IsOptional()
  @Min(1)
  maxConcurrentRuns?: number | null;

  @Field(() => Float, { nullable: true })
  @IsOptional()
  @Min(0)
  maxMonthlyCostUsd?: number | null;
}

@ObjectType()
class SetOrganizationLimitsPayload {
  @Field()
  limits!: OrganizationLimits;
}

@Resolver(() => Organization)
export class LimitsResolver {
  constructor(
    private readonly organizations: Organizations,
    private readonly statistics: RunStatistics,
  ) {}

  @ResolveField(() => OrganizationLimits)
  limits(@Context('actor') actor: Actor): Promise<OrganizationLimits> {
    return this.organizations.getLimits(actor);
  }

  @ResolveField(() => Float, {
    description: 'What its model calls have cost in this calendar month, in UTC.',
  })
  async monthlyCostUsd(@Context('actor') actor: Actor): Promise<number> {
    return (await this.statistics.getMonthlySpend(actor)).costUsd;
  }

  @ResolveField(() => Boolean, {
    description: 'Whether `monthlyCostUsd` leaves out calls on a backend with no price.',
  })
  async isMonthlyCostPartial(@Context('actor') actor: Actor): Promise<boolean> {
    return (await this.statistics.getMonthlySpend(actor)).isPartial;
  }

  @Mutation(() => SetOrganizationLimitsPayload, {
    description: 'For operators, on any organization.',
  })
  @Requires('limit:write')
  async setOrganizationLimits(
    @Context('actor') actor: Actor,
    @Input() { organizationId, ...limits }: SetOrganizationLimitsInput,
  ): Promise<SetOrganizationLimitsPayload> {
    return { limits: await this.organizations.setLimits(actor, organizationId, limits) };
  }
}
