import { Settings } from '@holdpoint/config';
import { Batcher } from '@holdpoint/database';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Redis } from 'ioredis';
import { connectRedis } from './redis';

const CHANGES = 'holdpoint:changes';
const CANCELS = 'holdpoint:cancels';
/** The message that stands for notices that were lost. */
const EVERYTHING = '*';

/** Only a hint to read a run again. What changed is in PostgreSQL. */
export interface RunNotice {
  id: string;
  organizationId: string;
  conversationId: string;
}

/** Tells every process which runs have changed. Call it only after the commit. */
@Injectable()
export class RunNotices implements OnApplicationShutdown {
  private readonly redis: Redis;
  private readonly changes = this.createBatcher(CHANGES);
  private readonly cancels = this.createBatcher(CANCELS);
  private hasDropped = false;

  constructor(settings: Settings) {
    this.redis = connectRedis(settings.redisUrl, { enableOfflineQueue: false });
    // Listeners may have reconnected first, and would never learn of the notices dropped since.
    this.redis.on('ready', () => {
      if (!this.hasDropped) return;
      this.hasDropped = false;
      void this.publish(CHANGES, EVERYTHING);
    });
  }

  /** Never waits and never fails: a listener that misses a notice is only late. */
  publishChanged(run: RunNotice): void {
    void this.changes.add(run);
  }

  /** Has a channel of its own, so that workers need not listen to every change. */
  publishCancelled(run: RunNotice): void {
    void this.cancels.add(run);
  }

  onApplicationShutdown(): void {
    this.redis.disconnect();
  }

  private createBatcher(channel: string) {
    return new Batcher(async (runs: RunNotice[]) => {
      await this.publish(channel, encodeNotices(runs));
      return [];
    });
  }

  private async publish(channel: string, message: string): Promise<void> {
    await this.redis.publish(channel, message).catch(() => (this.hasDropped = true));
  }
}

export type Topic = `${'run' | 'conversation' | 'organization'} ${string}` | 'cancels';

/** Without a run's id, notices may have been lost, and anything may have changed. */
type Listener = (runId?: string) => void;

/** Receives notices on one connection, which a process opens only once somebody listens. */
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
      .on('message', (from, message) => this.dispatch(from, message));
    if (this.isConnected) this.subscribe();
  }

  /** Wakes everyone only once Redis has confirmed, so no change falls between read and notice. */
  private subscribe(): void {
    this.redis?.subscribe(...this.channels).then(
      () => this.wakeAll(),
      () => undefined,
    );
  }

  private dispatch(channel: string, message: string): void {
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

function encodeNotices(notices: RunNotice[]): string {
  return notices.map((run) => `${run.id} ${run.organizationId} ${run.conversationId}`).join('\n');
}

function decodeNotices(message: string): RunNotice[] {
  return message.split('\n').map((line) => {
    const [id = '', organizationId = '', conversationId = ''] = line.split(' ');
    return { id, organizationId, conversationId };
  });
}
