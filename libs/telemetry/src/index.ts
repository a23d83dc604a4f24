export { runProcess } from './logging/run-process';
export * from './metrics';
export { observeAgent } from './observe-agent';
export * from './tracing';
