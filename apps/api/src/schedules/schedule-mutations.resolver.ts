import { Schedules } from '@holdpoint/schedules';
import type { Actor } from '@holdpoint/tenancy';
import { Context, Mutation, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { Input } from '../graphql/validation';
import {
  CreateScheduleInput,
  DeleteSchedulePayload,
  ScheduleInput,
  SchedulePayload,
  UpdateScheduleInput,
} from './schedule.types';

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
