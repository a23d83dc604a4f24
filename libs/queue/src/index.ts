export { QueueModule } from './queue.module';
export { RunConsumer } from './run-consumer';
export { RunQueue } from './run-queue';
export type { RunNotice } from './notice';
export { NoticeListeners, type Topic } from './notice-listeners';
export { RunNotices } from './run-notices';
export { WebhookConsumer } from './webhook-consumer';
export { WebhookQueue } from './webhook-queue';
export { inspectRedis } from './inspect-redis';
