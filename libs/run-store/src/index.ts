export { AnnouncedEntries } from './checkpoints/announced-entries';
export {
  type Checkpoint,
  CHECKPOINT_SELECT,
  groupByRun,
  loadCheckpoints,
} from './checkpoints/checkpoint';
export {
  CheckpointChain,
  findFalseSignature,
  headOf,
  type RunHead,
  type Unverified,
} from './checkpoints/checkpoint-chain';
export { retagHeads } from './checkpoints/head-keys';
export { bodiesOf, contentOf, entriesIn, parseBody } from './checkpoints/packing';
export { ErasedRecord, UnreadableRecord, UnverifiedRecord } from './checkpoints/record-refusals';
export { earlierTurns, lockRelatives, TurnReader } from './checkpoints/turn-reader';
export { Eraser, Erasure, HAS_LIVE_SUB_AGENT } from './erasing/eraser';
export { LockedRun, SEND_TO_CLAIM } from './locked-run';
export { narrow, type RunFilter } from './queries/run-filter';
export { reportWrite } from './run-publisher';
export { RunStore } from './run-store';
export { RunStoreModule } from './run-store.module';
export { dueRuns, PICK_RUNS, WAITING_ORGANIZATIONS } from './statements/claim';
export { readContent, removeUnused, sha256Of } from './statements/files';
export { type NewRun, RunInserts } from './statements/insert-runs';
export { IS_ALIVE, isInContact } from './statements/leases';
export { ANNOUNCE_ALTERED } from './statements/outbox';
export {
  type ClaimedPolicy,
  IS_PAUSED,
  POLICY_COLUMNS,
  POLICY_READING_MS,
  type Standing,
} from './statements/policy';
export {
  findDoubtedRestore,
  findRestoreTimes,
  liftRestore,
  recordRestore,
} from './statements/restores';
export { isPartialThisMonth, type Spend, spendThisMonth } from './statements/spend';
export { NOTICE_COLUMNS } from './statements/status';
export { runWrite, type RunWrite, runWriter } from './statements/write-runs';
