export { toPlanVersion } from './plan';
export { Schedules } from './schedules';
export { SchedulesModule } from './schedules.module';
export { ticksAfter } from './timetable';
