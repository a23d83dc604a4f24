export { toPlanVersion } from './plan';
export { Schedules } from './schedules';
export { SchedulesModule } from './schedules.module';
export { listNextTicks } from './timetable';
