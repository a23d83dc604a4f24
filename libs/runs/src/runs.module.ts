import { AgentsModule } from '@holdpoint/agents';
import { AuditModule } from '@holdpoint/audit';
import { DatabaseModule } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { QueueModule } from '@holdpoint/queue';
import { TenancyModule } from '@holdpoint/tenancy';
import { Module } from '@nestjs/common';
import { RunChanges } from './changing/run-changes';
import { RunControls } from './changing/run-controls';
import { RunDecisions } from './changing/run-decisions';
import { RunJournals } from './checkpoints/run-journals';
import { Conversations } from './conversations/conversations';
import { LeftOutTurns } from './conversations/left-out-turns';
import { TurnPages } from './conversations/turn-pages';
import { RunErasures } from './erasing/run-erasures';
import { EventCursors } from './events/event-cursors';
import { FeedReads } from './events/feed-reads';
import { RunFeed } from './events/run-feed';
import { Watches } from './events/watches';
import { Files } from './files/files';
import { FleetSurvey } from './fleet/fleet-survey';
import { LivingWorkers } from './fleet/living-workers';
import { MonthlySpend } from './limits/monthly-spend';
import { PriceCheck } from './limits/price-check';
import { RulePreviews } from './listing/rule-previews';
import { RunListing } from './listing/run-listing';
import { AgentPauses } from './pausing/agent-pauses';
import { RunRecordModule } from './run-record.module';
import { BacklogLimit } from './starting/backlog-limit';
import { ForkSources } from './starting/fork-sources';
import { RunStarter } from './starting/run-starter';
import { RunStatistics } from './statistics/run-statistics';

const forMembers = [
  AgentPauses,
  RunFeed,
  Files,
  FleetSurvey,
  Conversations,
  TurnPages,
  RunStarter,
  RunDecisions,
  RunControls,
  RunErasures,
  RunListing,
  RunStatistics,
  MonthlySpend,
  RulePreviews,
  RunJournals,
  LeftOutTurns,
  LivingWorkers,
];

/** What members do with runs. Every method takes an actor. */
@Module({
  imports: [
    AuditModule,
    KeysModule,
    DatabaseModule,
    QueueModule,
    AgentsModule,
    RunRecordModule,
    TenancyModule,
  ],
  providers: [
    ...forMembers,
    EventCursors,
    FeedReads,
    Watches,
    BacklogLimit,
    ForkSources,
    PriceCheck,
    RunChanges,
  ],
  exports: forMembers,
})
export class RunsModule {}
