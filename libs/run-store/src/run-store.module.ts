import { DatabaseModule } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { QueueModule } from '@holdpoint/queue';
import { Module } from '@nestjs/common';
import { AnnouncedEntries } from './checkpoints/announced-entries';
import { CheckpointChain } from './checkpoints/checkpoint-chain';
import { Eraser } from './erasing/eraser';
import { RunStore } from './run-store';
import { RunInserts } from './statements/insert-runs';

/** What the API and the workers share, so that both write a run's record in the same way. */
@Module({
  imports: [DatabaseModule, KeysModule, QueueModule],
  providers: [AnnouncedEntries, Eraser, CheckpointChain, RunStore, RunInserts],
  exports: [AnnouncedEntries, Eraser, CheckpointChain, RunStore, RunInserts],
})
export class RunStoreModule {}
