import { Gauge, Registry } from 'prom-client';

const GAUGES = {
  backlog: ['holdpoint_backlog_runs', 'Runs that wait for nothing but a worker.'],
  backlogAgeSeconds: ['holdpoint_backlog_age_seconds', 'How long the oldest of them has been due.'],
  overLimit: ['holdpoint_runs_over_limit', "Runs that their organization's limit holds back."],
  openHolds: ['holdpoint_open_holds', 'Holds that wait for a person.'],
  callsInDoubt: ['holdpoint_calls_in_doubt', 'Open holds on calls whose outcome nobody knows.'],
  workers: ['holdpoint_workers', 'Workers whose lease stands.'],
  slots: ['holdpoint_worker_slots', 'Runs that those workers can execute at once.'],
  activeRuns: ['holdpoint_active_runs', 'Runs that those workers are executing.'],
} as const;

/** The state of the whole installation, which is the same from every process. */
export type Fleet = Record<keyof typeof GAUGES, number>;

export function fleetRegistry(fleet: Fleet): Registry {
  const registry = new Registry();
  for (const [key, [name, help]] of Object.entries(GAUGES)) {
    new Gauge({ name, help, registers: [registry] }).set(fleet[key as keyof Fleet]);
  }
  return registry;
}
