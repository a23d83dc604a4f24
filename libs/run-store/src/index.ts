export { AnnouncedEntries } from './checkpoints/announced-entries';
export { type Checkpoint, loadCheckpoints } from './checkpoints/checkpoint';
export {
  CheckpointChain,
  findFalseSignature,
  headOf,
  type Unverified,
} from './checkpoints/checkpoint-chain';
export { isWrongKey, retagHeads, WRONG_KEY } from './checkpoints/head-keys';
export { bodiesOf, contentOf, entriesIn, parseBody } from './checkpoints/packing';
export { ErasedRecord, UnreadableRecord, UnverifiedRecord } from './checkpoints/record-refusals';
export { earlierTurns, lockRelatives, TurnReader } from './checkpoints/turn-reader';
export { Eraser, Erasure } from './erasing/eraser';
export { LockedRun } from './locked-run';
export { type Backlog, countUnfinishedRuns, measureBacklog, surveyFleet } from './queries/backlog';
export {
  type CheckpointPage,
  findChangedRuns,
  findRunsByKeys,
  loadCheckpointPages,
  PAGE_BYTES,
  type RunKey,
  type RunVersion,
} from './queries/feed';
export {
  findChildRuns,
  findNewestRuns,
  findOverdueRuns,
  findRun,
  findRunIdsInPeriod,
  findRunsByIds,
  findRunSpan,
  findRunsToErase,
  hasRunOfAgent,
  hasRunWithFile,
  isAgentAtWork,
  pageRuns,
  type RunSpan,
  SCHEDULE_IS_BUSY,
} from './queries/find-runs';
export type { RunFilter } from './queries/run-filter';
export { summarizeDays } from './queries/statistics';
export { RunStore } from './run-store';
export { RunStoreModule } from './run-store.module';
export { RunTransaction } from './run-transaction';
export { type ClaimedRow, type ClaimedRun, countClaimable, Shares } from './statements/claim';
export { readContent, removeUnused, sha256Of } from './statements/files';
export type { NewRun } from './statements/insert-runs';
export {
  beginLastTry,
  CRASHES_BEFORE_LAST_TRY,
  LIVING_WORKERS,
  recordHeartbeat,
  renewLease,
} from './statements/leases';
export { type ClaimedPolicy, POLICY_READING_MS, type Standing } from './statements/policy';
export {
  findDoubtedRestore,
  findRestoreTimes,
  liftRestore,
  recordRestore,
} from './statements/restores';
export type { DependencyGroup } from './statements/resume-runs';
export { readMonthlySpend, type Spend, spendThisMonth } from './statements/spend';
export {
  countErasedTurns,
  countTurnsOnOtherBackends,
  findActiveTurn,
  findLastTurn,
  findTurns,
  markFollowed,
} from './statements/turns';
export { type RunWrite, toRunWrite } from './statements/write-runs';
