export { runProcess } from './logging/run-process';
export {
  type Fleet,
  createFleetRegistry,
  METRICS_CONTENT_TYPE,
  metrics,
  processRegistry,
} from './metrics';
export { observeAgent } from './observe-agent';
export { traceActivation, traceHold, createRunTraceparent } from './run-spans';
export { startTracing, getTracing } from './tracing';
