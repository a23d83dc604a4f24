export const RUN_QUEUE = 'runs';

/** Only a hint to look at a run. The claim in PostgreSQL decides who works on it. */
export interface RunJob {
  runId: string;
}
