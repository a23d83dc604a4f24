import { Reflector } from '@nestjs/core';

export interface PeriodicOptions {
  /** For the log, as in "The sweep of schedules failed". */
  name: string;
  /** By default, as often as the worker's heartbeat: every second, or more with a short lease. */
  everyMs?: number;
  /** Also runs once while the worker starts, and a failure then stops the start. */
  beforeFirstJob?: boolean;
}

/**
 * Has every worker call this method of a provider again and again, never twice at once. The method
 * is given an `AbortSignal` that fires when the worker stops.
 */
export const Periodic = Reflector.createDecorator<PeriodicOptions>();
