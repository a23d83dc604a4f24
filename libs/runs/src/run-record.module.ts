import { DatabaseModule } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { QueueModule } from '@holdpoint/queue';
import { Module } from '@nestjs/common';
import { RunLocks } from './changing/run-locks';
import { Notary } from './checkpoints/notary';
import { Eraser } from './erasing/eraser';
import { RunInserts } from './starting/run-inserts';

/** What the API and the workers share, so that both write a run's record in the same way. */
@Module({
  imports: [DatabaseModule, KeysModule, QueueModule],
  providers: [Eraser, Notary, RunLocks, RunInserts],
  exports: [Eraser, Notary, RunLocks, RunInserts],
})
export class RunRecordModule {}
