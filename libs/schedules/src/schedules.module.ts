import { DatabaseModule, ScheduleEntity } from '@holdpoint/database';
import { RunStoreModule } from '@holdpoint/run-store';
import { RunsModule } from '@holdpoint/runs';
import { TenancyModule } from '@holdpoint/tenancy';
import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Scheduler } from './scheduler';
import { Schedules } from './schedules';

@Module({
  imports: [
    DatabaseModule,
    RunsModule,
    RunStoreModule,
    TenancyModule,
    TypeOrmModule.forFeature([ScheduleEntity]),
  ],
  providers: [Scheduler, Schedules],
  exports: [Schedules],
})
export class SchedulesModule {}
