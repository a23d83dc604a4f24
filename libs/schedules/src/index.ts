export { toPlanVersion, Schedules } from './schedules';
export { SchedulesModule } from './schedules.module';
export { listNextTicks } from './timetable';
