import { DatabaseModule } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { QueueModule } from '@holdpoint/queue';
import { Module } from '@nestjs/common';
import { DueErasures } from './erasing/due-erasures';
import { RunFiles } from './files/run-files';
import { PausedRuns } from './gate/paused-runs';
import { Policies } from './gate/policies';
import { BackendPauses } from './limits/backend-pauses';
import { ModelGates } from './limits/model-gates';
import { MonthlyLimits } from './limits/monthly-limits';
import { AnnouncedEntries } from './outbox/announced-entries';
import { RunRecordModule } from './run-record.module';
import { Backlog } from './working/backlog';
import { ClaimedJournals } from './working/claimed-journals';
import { Claims } from './working/claims';
import { GroupCommit } from './working/group-commit';
import { Histories } from './working/histories';
import { LackingRuns } from './working/lacking-runs';
import { LastTries } from './working/last-tries';
import { LateResults } from './working/late-results';
import { OverdueHolds } from './working/overdue-holds';
import { Sweeps } from './working/sweeps';
import { WorkerIdentity } from './working/worker-identity';
import { Workers } from './working/workers';

const forWorkers = [
  AnnouncedEntries,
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
  imports: [DatabaseModule, KeysModule, QueueModule, RunRecordModule],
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
export class RunWorkModule {}
