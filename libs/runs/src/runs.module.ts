import { AgentsModule } from '@holdpoint/agents';
import { AuditModule } from '@holdpoint/audit';
import { DatabaseModule } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { QueueModule } from '@holdpoint/queue';
import { RunStoreModule } from '@holdpoint/run-store';
import { TenancyModule } from '@holdpoint/tenancy';
import { Module } from '@nestjs/common';
import { AgentPauses } from './commands/agent-pauses';
import { RunChanges } from './commands/run-changes';
import { RunControls } from './commands/run-controls';
import { RunDecisions } from './commands/run-decisions';
import { RunErasures } from './commands/run-erasures';
import { Conversations } from './conversations/conversations';
import { LeftOutTurns } from './conversations/left-out-turns';
import { TurnPages } from './conversations/turn-pages';
import { EventCursors } from './events/event-cursor';
import { FeedReads } from './events/feed-reads';
import { RunFeed } from './events/run-feed';
import { Watches } from './events/watches';
import { Files } from './files/files';
import { FleetSurvey } from './reading/fleet-survey';
import { LivingWorkers } from './reading/living-workers';
import { MonthlySpend } from './reading/monthly-spend';
import { RulePreviews } from './reading/rule-previews';
import { RunJournals } from './reading/run-journals';
import { RunListing } from './reading/run-listing';
import { RunStatistics } from './reading/run-statistics';
import { BacklogLimit } from './starting/backlog-limit';
import { ForkSources } from './starting/fork-sources';
import { PriceCheck } from './starting/price-check';
import { RunStarter } from './starting/run-starter';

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
    RunStoreModule,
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
