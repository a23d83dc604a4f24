import { AuditModule } from '@holdpoint/audit';
import { DatabaseModule } from '@holdpoint/database';
import { RunsModule } from '@holdpoint/runs';
import { Module } from '@nestjs/common';
import { Scheduler } from './scheduler';
import { Schedules } from './schedules';

@Module({
  imports: [AuditModule, DatabaseModule, RunsModule],
  providers: [Scheduler, Schedules],
  exports: [Scheduler, Schedules],
})
export class SchedulesModule {}
