export const RUN_QUEUE = 'runs';

/** Only a hint that a run is due. The claim in PostgreSQL decides which, and who works on it. */
export interface RunJob {
  /** The queue was long, so later runs may have got no job. Whoever takes this one sends more. */
  refills?: true;
}
