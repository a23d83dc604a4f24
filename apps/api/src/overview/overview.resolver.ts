import { RunStatistics } from '@holdpoint/runs';
import type { Actor } from '@holdpoint/tenancy';
import { Args, Context, Field, Float, Int, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';

@ObjectType()
class FailureCount {
  @Field()
  code!: string;

  @Field(() => Int)
  count!: number;
}

@ObjectType()
class RunFigures {
  @Field(() => Int)
  runs!: number;

  @Field(() => Int)
  completed!: number;

  @Field(() => Int)
  failed!: number;

  @Field(() => Int)
  cancelled!: number;

  @Field(() => Int)
  unfinished!: number;

  @Field(() => [FailureCount], { description: 'The most frequent first.' })
  failures!: FailureCount[];

  @Field(() => Float)
  costUsd!: number;

  @Field(() => Int, { description: 'Runs that used a model with no price, and so add no cost.' })
  unpriced!: number;

  @Field(() => Int, { description: 'Holds that people approved or denied.' })
  decisions!: number;

  @Field(() => Float, { nullable: true, description: 'How long those holds had waited.' })
  medianWaitMs!: number | null;

  @Field(() => Float, { nullable: true })
  p95WaitMs!: number | null;
}

@ObjectType()
class DayFigures extends RunFigures {
  @Field({ description: 'Such as 2030-01-31.' })
  date!: string;
}

@ObjectType()
class Overview {
  @Field()
  total!: RunFigures;

  @Field(() => [DayFigures], { description: 'Every day, oldest first. The last is today.' })
  days!: DayFigures[];

  @Field({
    description: 'Whether the period reached the limit of runs, and only its latest count.',
  })
  isPartial!: boolean;
}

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
    return this.statistics.getDailyStatistics(actor, days, timeZone);
  }
}
