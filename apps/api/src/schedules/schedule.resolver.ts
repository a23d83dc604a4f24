import type { RunEntity, ScheduleEntity } from '@holdpoint/database';
import { RunListing } from '@holdpoint/runs';
import { Schedules, ticksAfter, toPlanVersion } from '@holdpoint/schedules';
import { type Actor, can } from '@holdpoint/tenancy';
import { Args, Context, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { PageArgs } from '../graphql/connection';
import { loaderById, type RequestContext } from '../graphql/request-loader';
import { Datetime } from '../graphql/scalars';
import { Input } from '../graphql/validation';
import { VERSION } from '../graphql/version-fields';
import { AgentRun } from '../runs/agent-run.type';
import { Organization } from '../tenancy/organization.types';
import { User, UserLoader } from '../tenancy/user';
import {
  CreateScheduleInput,
  DeleteSchedulePayload,
  Schedule,
  ScheduleConnection,
  ScheduleInput,
  SchedulePayload,
  ScheduleTick,
  UpdateScheduleInput,
} from './schedule.types';

const PREVIEWED_TICKS = 5;
/** Searching a calendar takes milliseconds of the API's own time. */
const PREVIEW_COST = 2000;

@Resolver(() => Schedule)
export class ScheduleResolver {
  private readonly runs = loaderById((actor, ids) => this.listing.find(actor, ids));

  constructor(
    private readonly listing: RunListing,
    private readonly users: UserLoader,
  ) {}

  @Query(() => [Datetime], {
    description: 'The next five ticks of a cron expression.',
    complexity: PREVIEW_COST,
  })
  @Requires('schedule:list')
  nextTicks(
    @Args('cron') cron: string,
    @Args('timeZone', { defaultValue: 'UTC' }) timeZone: string,
  ): Date[] {
    return ticksAfter({ cron: cron.trim(), timeZone }, new Date(), PREVIEWED_TICKS);
  }

  @ResolveField(() => String, VERSION)
  version(@Parent() schedule: ScheduleEntity): string {
    return toPlanVersion(schedule);
  }

  @ResolveField(() => User)
  runsAs(@Context() context: RequestContext, @Parent() schedule: ScheduleEntity) {
    return this.users.of(context, schedule);
  }

  @ResolveField(() => ScheduleTick, { nullable: true })
  lastTick(@Parent() { lastTickAt, lastOutcome, lastReason }: ScheduleEntity): ScheduleTick | null {
    return (
      lastTickAt && lastOutcome && { at: lastTickAt, outcome: lastOutcome, reason: lastReason }
    );
  }

  @ResolveField(() => AgentRun, { nullable: true, description: 'The latest that it started.' })
  lastRun(@Context() context: RequestContext, @Parent() { lastRunId }: ScheduleEntity) {
    return lastRunId && this.runs.load(context, lastRunId);
  }

  @ResolveField(() => Boolean, { description: 'Whether the caller may update and resume it.' })
  viewerCanEdit(@Context('actor') actor: Actor, @Parent() schedule: ScheduleEntity): boolean {
    return can(actor, 'schedule:write', schedule);
  }

  @ResolveField(() => Boolean, { description: 'Whether the caller may pause and delete it.' })
  viewerCanStop(@Context('actor') actor: Actor, @Parent() schedule: ScheduleEntity): boolean {
    return can(actor, 'schedule:stop', schedule);
  }
}

@Resolver(() => Organization)
export class OrganizationSchedulesResolver {
  constructor(private readonly service: Schedules) {}

  @ResolveField(() => ScheduleConnection, {
    description: 'Those that the caller may see, newest first.',
  })
  async schedules(@Context('actor') actor: Actor, @Args() page: PageArgs) {
    return new ScheduleConnection(await this.service.page(actor, page));
  }
}

@Resolver(() => AgentRun)
export class RunScheduleResolver {
  private readonly byId = loaderById((actor, ids) => this.schedules.find(actor, ids));

  constructor(private readonly schedules: Schedules) {}

  @ResolveField(() => Schedule, {
    nullable: true,
    description: 'The one that started it, unless that is deleted or the caller may not see it.',
  })
  schedule(@Context() context: RequestContext, @Parent() { scheduleId }: RunEntity) {
    return scheduleId && this.byId.load(context, scheduleId);
  }
}

@Resolver()
export class ScheduleMutationsResolver {
  constructor(private readonly schedules: Schedules) {}

  @Mutation(() => SchedulePayload, { description: 'Its runs are started as the caller.' })
  @Requires('schedule:write')
  async createSchedule(
    @Context('actor') actor: Actor,
    @Input() input: CreateScheduleInput,
  ): Promise<SchedulePayload> {
    return { schedule: await this.schedules.create(actor, input) };
  }

  @Mutation(() => SchedulePayload, { description: 'Only for the member as whom it runs.' })
  @Requires('schedule:write')
  async updateSchedule(
    @Context('actor') actor: Actor,
    @Input() input: UpdateScheduleInput,
  ): Promise<SchedulePayload> {
    return { schedule: await this.schedules.update(actor, input) };
  }

  @Mutation(() => SchedulePayload)
  @Requires('schedule:stop')
  async pauseSchedule(
    @Context('actor') actor: Actor,
    @Input() input: ScheduleInput,
  ): Promise<SchedulePayload> {
    return { schedule: await this.schedules.pause(actor, input) };
  }

  @Mutation(() => SchedulePayload, { description: 'Only for the member as whom it runs.' })
  @Requires('schedule:write')
  async resumeSchedule(
    @Context('actor') actor: Actor,
    @Input() input: ScheduleInput,
  ): Promise<SchedulePayload> {
    return { schedule: await this.schedules.resume(actor, input) };
  }

  @Mutation(() => DeleteSchedulePayload, { description: 'Its runs stay, and go on.' })
  @Requires('schedule:stop')
  async deleteSchedule(
    @Context('actor') actor: Actor,
    @Input() input: ScheduleInput,
  ): Promise<DeleteSchedulePayload> {
    await this.schedules.delete(actor, input);
    return { scheduleId: input.scheduleId };
  }
}
