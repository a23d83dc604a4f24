import type { TracingSettings } from '@holdpoint/config';
import type { Tracing } from './sdk';

let started: Tracing | undefined;

/** Undefined unless traces are configured. */
export function getTracing(): Tracing | undefined {
  return started;
}

/** The SDK is loaded only here, and only if there is somewhere to send traces. */
export async function startTracing(
  settings: TracingSettings | undefined,
  service: string,
): Promise<void> {
  if (settings) started = await (await import('./sdk.js')).Tracing.start(settings, service);
}
