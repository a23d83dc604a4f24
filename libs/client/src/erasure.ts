import type { Operation, RunFilter } from './operations';

export interface ErasureRequest {
  filter?: RunFilter;
  /** With a filter, only those of them that match it. */
  agentRunIds?: string[];
  /** Allows a filter that narrows nothing. */
  all?: boolean;
  /** Counts, and erases nothing. */
  dryRun?: boolean;
}

export interface ErasureResult {
  /** Children and forks included. */
  erased: number;
  /** Runs that a worker erases once they, or their sub-agents, have finished. */
  deferred: number;
  /** Runs that match, and stay because they are unfinished. */
  skippedUnfinished: number;
}

export const ERASE_RUNS: Operation<
  { input: ErasureRequest & { organizationId: string } },
  { payload: ErasureResult }
> = {
  document: `mutation ($input: EraseAgentRunsInput!) {
    payload: eraseAgentRuns(input: $input) { erased deferred skippedUnfinished }
  }`,
};
