import { DatabaseModule } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { QueueModule } from '@holdpoint/queue';
import { RunStoreModule } from '@holdpoint/run-store';
import { Module } from '@nestjs/common';
import { BackendPauses } from './backend-pauses';
import { Backlog } from './backlog';
import { ClaimedJournals } from './claimed-journals';
import { Claims } from './claims';
import { DueErasures } from './due-erasures';
import { GroupCommit } from './group-commit';
import { Histories } from './histories';
import { LackingRuns } from './lacking-runs';
import { LastTries } from './last-tries';
import { LateResults } from './late-results';
import { ModelGates } from './model-gates';
import { MonthlyLimits } from './monthly-limits';
import { OverdueHolds } from './overdue-holds';
import { PausedRuns } from './paused-runs';
import { Policies } from './policies';
import { RunFiles } from './run-files';
import { Sweeps } from './sweeps';
import { WorkerIdentity } from './worker-identity';
import { Workers } from './workers';

const forWorkers = [
  DueErasures,
  RunFiles,
  Claims,
  Histories,
  ClaimedJournals,
  Workers,
  Sweeps,
  LastTries,
  Backlog,
  LackingRuns,
  OverdueHolds,
  ModelGates,
  PausedRuns,
  Policies,
];

/** What workers do with runs, across all organizations. It serves no request. */
@Module({
  imports: [DatabaseModule, KeysModule, QueueModule, RunStoreModule],
  providers: [
    ...forWorkers,
    BackendPauses,
    MonthlyLimits,
    GroupCommit,
    LateResults,
    WorkerIdentity,
  ],
  exports: forWorkers,
})
export class ExecutionModule {}
