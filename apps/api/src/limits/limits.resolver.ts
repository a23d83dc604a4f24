import { MonthlySpend } from '@holdpoint/runs';
import { type Actor, Organizations } from '@holdpoint/tenancy';
import { Context, Float, Mutation, ResolveField, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { Input } from '../graphql/validation';
import { Organization } from '../tenancy/organization.types';
import {
  OrganizationLimits,
  SetOrganizationLimitsInput,
  SetOrganizationLimitsPayload,
} from './limits.types';

@Resolver(() => Organization)
export class LimitsResolver {
  constructor(
    private readonly organizations: Organizations,
    private readonly spend: MonthlySpend,
  ) {}

  @ResolveField(() => OrganizationLimits)
  limits(@Context('actor') actor: Actor): Promise<OrganizationLimits> {
    return this.organizations.limitsOf(actor);
  }

  @ResolveField(() => Float, {
    description: 'What its model calls have cost in this calendar month, in UTC.',
  })
  async monthlyCostUsd(@Context('actor') actor: Actor): Promise<number> {
    return (await this.spend.of(actor)).costUsd;
  }

  @ResolveField(() => Boolean, {
    description: 'Whether `monthlyCostUsd` leaves out calls on a backend with no price.',
  })
  async isMonthlyCostPartial(@Context('actor') actor: Actor): Promise<boolean> {
    return (await this.spend.of(actor)).isPartial;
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
