export { crashEverywhere, type CrashPoint } from './crashes';
export { runAgent, type RunOptions } from './run-agent';
export type { ScriptStep } from './scripted-model';
export type { Approval, Denial, TestRun } from './test-run';
