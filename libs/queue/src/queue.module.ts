import { Module } from '@nestjs/common';
import { RunConsumer } from './run-consumer';
import { RunQueue } from './run-queue';

@Module({ providers: [RunQueue, RunConsumer], exports: [RunQueue, RunConsumer] })
export class QueueModule {}
