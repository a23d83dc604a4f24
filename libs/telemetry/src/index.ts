export { runProcess } from './logging/run-process';
export {
  type Fleet,
  fleetRegistry,
  METRICS_CONTENT_TYPE,
  metrics,
  processRegistry,
} from './metrics';
export { observeAgent } from './observe-agent';
export { traceActivation, traceHold, traceparentForRun } from './run-spans';
export { startTracing, tracing } from './tracing';
