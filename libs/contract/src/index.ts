export type * from './json';
export * from './hold';
export * from './run';
export * from './run-event';
export * from './transcript';
