import { Settings } from '@holdpoint/config';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Redis } from 'ioredis';
import { connectRedis } from './connect-redis';
import { CANCELS, CHANGES, decodeNotices, EVERYTHING } from './notice';

export type Topic = `${'run' | 'conversation' | 'organization'} ${string}` | 'cancels';

/** Without a run's id, notices may have been lost, and anything may have changed. */
type Listener = (runId?: string) => void;

/** Hears notices on one connection, which a process opens only once somebody listens. */
@Injectable()
export class NoticeListeners implements OnApplicationShutdown {
  private readonly listeners = new Map<Topic, Set<Listener>>();
  private readonly channels = new Set<string>();
  private redis: Redis | undefined;

  constructor(private readonly settings: Settings) {}

  get isConnected(): boolean {
    return this.redis?.status === 'ready';
  }

  /** Returns the way to stop listening. */
  listen(topic: Topic, listener: Listener): () => void {
    const group = this.listeners.get(topic) ?? new Set();
    this.listeners.set(topic, group.add(listener));
    this.join(topic === 'cancels' ? CANCELS : CHANGES);
    return () => {
      if (group.delete(listener) && group.size === 0) this.listeners.delete(topic);
    };
  }

  onApplicationShutdown(): void {
    this.redis?.disconnect();
  }

  private join(channel: string): void {
    if (this.channels.has(channel)) return;
    this.channels.add(channel);
    this.redis ??= connectRedis(this.settings.redisUrl)
      .on('ready', () => this.subscribe())
      .on('message', (from, message) => this.hear(from, message));
    if (this.isConnected) this.subscribe();
  }

  /** Wakes everyone only once Redis has confirmed, so no change falls between read and notice. */
  private subscribe(): void {
    this.redis?.subscribe(...this.channels).then(
      () => this.wakeAll(),
      () => undefined,
    );
  }

  private hear(channel: string, message: string): void {
    if (message === EVERYTHING) {
      this.wakeAll();
      return;
    }
    if (this.listeners.size === 0) return;
    for (const { id, organizationId, conversationId } of decodeNotices(message)) {
      const topics: Topic[] =
        channel === CANCELS
          ? ['cancels']
          : [`run ${id}`, `conversation ${conversationId}`, `organization ${organizationId}`];
      for (const topic of topics) this.listeners.get(topic)?.forEach((listener) => listener(id));
    }
  }

  private wakeAll(): void {
    for (const group of this.listeners.values()) for (const listener of group) listener();
  }
}
