export { createLogger } from './logger';
export { runProcess } from './run-process';
