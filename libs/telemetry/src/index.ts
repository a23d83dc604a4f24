export { type Fleet, fleetRegistry } from './fleet-metrics';
export { runProcess } from './logging/run-process';
export { METRICS_CONTENT_TYPE, metrics, processRegistry } from './metrics';
export { observeAgent } from './observe-agent';
export { traceActivation, traceHold, traceparentForRun } from './run-spans';
export { startTracing, tracing } from './tracing';
