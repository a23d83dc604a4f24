import { AuditModule } from '@holdpoint/audit';
import { DatabaseModule } from '@holdpoint/database';
import { RunsModule } from '@holdpoint/runs';
import { Module } from '@nestjs/common';
import { DueTicks } from './due-ticks';
import { Schedules } from './schedules';

@Module({
  imports: [AuditModule, DatabaseModule, RunsModule],
  providers: [DueTicks, Schedules],
  exports: [DueTicks, Schedules],
})
export class SchedulesModule {}
