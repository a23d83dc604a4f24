import { AgentsModule } from '@holdpoint/agents';
import { DatabaseModule } from '@holdpoint/database';
import { QueueModule } from '@holdpoint/queue';
import { TenancyModule } from '@holdpoint/tenancy';
import { Module } from '@nestjs/common';
import { RunChanges } from './changing/run-changes';
import { RunControls } from './changing/run-controls';
import { RunDecisions } from './changing/run-decisions';
import { RunJournals } from './checkpoints/run-journals';
import { Conversations } from './conversations/conversations';
import { TurnPages } from './conversations/turn-pages';
import { FeedReads } from './events/feed-reads';
import { RunFeed } from './events/run-feed';
import { Watches } from './events/watches';
import { LeftOutTurns } from './listing/left-out-turns';
import { LivingWorkers } from './listing/living-workers';
import { RunListing } from './listing/run-listing';
import { RunRecordModule } from './run-record.module';
import { BacklogLimit } from './starting/backlog-limit';
import { ForkSources } from './starting/fork-sources';
import { RunStarter } from './starting/run-starter';

const forMembers = [
  RunFeed,
  Conversations,
  TurnPages,
  RunStarter,
  RunDecisions,
  RunControls,
  RunListing,
  RunJournals,
  LeftOutTurns,
  LivingWorkers,
];

/** What members do with runs. Every method takes an actor. */
@Module({
  imports: [DatabaseModule, QueueModule, AgentsModule, RunRecordModule, TenancyModule],
  providers: [...forMembers, FeedReads, Watches, BacklogLimit, ForkSources, RunChanges],
  exports: forMembers,
})
export class RunsModule {}
