export { QueueModule } from './queue.module';
export { RunConsumer } from './run-consumer';
export { RunQueue, type Wake } from './run-queue';
