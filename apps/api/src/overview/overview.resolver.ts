import { RunStatistics } from '@holdpoint/runs';
import type { Actor } from '@holdpoint/tenancy';
import { Args, Context, Int, Query, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { Overview } from './overview.types';

/** An operation can afford only one. */
const OVERVIEW_COST = 10_000;

@Resolver()
export class OverviewResolver {
  constructor(private readonly statistics: RunStatistics) {}

  @Query(() => Overview, {
    description: 'Figures of the runs that the caller may list, by the day on which they began.',
    complexity: OVERVIEW_COST,
  })
  @Requires('agent:run:list')
  overview(
    @Context('actor') actor: Actor,
    @Args('days', { type: () => Int, defaultValue: 30 }) days: number,
    @Args('timeZone', { defaultValue: 'UTC' }) timeZone: string,
  ): Promise<Overview> {
    return this.statistics.perDay(actor, days, timeZone);
  }
}
