import { Refusal } from '@holdpoint/core';
import { NoticeListeners, type Topic } from '@holdpoint/queue';
import { Authenticator, type Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';

const TICK_MS = 1000;
/** How long a notice that was lost without a trace can keep a reader waiting. */
const TICKS_BETWEEN_READS = 10;

export interface WakeUp {
  /** As they stand now. */
  actor: Actor;
  /** The runs that notices have named since the last wake-up. */
  runIds: Set<string>;
  /** Whether notices may have been lost, so that other runs may have changed too. */
  isIncomplete: boolean;
  /** Asks for another wake-up at once. */
  again: () => void;
}

interface Watch {
  actor: Actor;
  wake: () => void;
  /** Wakes the reader as if a notice had been lost. */
  markIncomplete: () => void;
}

/** A reader that has fallen this far behind is told only that something changed. */
const MAX_NAMED_RUNS = 1000;

/** Tells readers when to read on, for as long as their token holds. */
@Injectable()
export class Watches {
  private readonly watches = new Set<Watch>();
  private timer: NodeJS.Timeout | undefined;
  private ticks = 0;

  constructor(
    private readonly listeners: NoticeListeners,
    private readonly authenticator: Authenticator,
  ) {}

  /** The first wake-up comes at once. Those that fall due while the reader is busy become one. */
  async *open(actor: Actor, topic: Topic, signal: AbortSignal): AsyncGenerator<WakeUp> {
    let due = { runIds: new Set<string>(), isIncomplete: false };
    let isDue = true;
    let resume: (() => void) | undefined;
    const wake = () => {
      isDue = true;
      resume?.();
    };
    const hear = (runId?: string) => {
      if (runId === undefined || due.runIds.size >= MAX_NAMED_RUNS) due.isIncomplete = true;
      else due.runIds.add(runId);
      wake();
    };
    const watch = { actor, wake, markIncomplete: () => hear() };
    const stopListening = this.listeners.listen(topic, hear);
    signal.addEventListener('abort', wake);
    this.watches.add(watch);
    this.timer ??= this.scheduleTick();
    try {
      for (;;) {
        if (signal.aborted) return;
        if (!isDue) {
          await new Promise<void>((resolve) => (resume = resolve));
          continue;
        }
        const changes = due;
        isDue = false;
        due = { runIds: new Set(), isIncomplete: false };
        watch.actor = await this.authenticator.refresh(actor);
        yield { ...changes, actor: watch.actor, again: wake };
      }
    } finally {
      stopListening();
      signal.removeEventListener('abort', wake);
      this.watches.delete(watch);
    }
  }

  private scheduleTick(): NodeJS.Timeout {
    return setTimeout(() => void this.tick(), TICK_MS).unref();
  }

  private async tick(): Promise<void> {
    if (++this.ticks % TICKS_BETWEEN_READS === 0) {
      for (const { markIncomplete } of this.watches) markIncomplete();
    } else if (!this.listeners.isConnected) {
      for (const { wake } of this.watches) wake();
    } else {
      await this.wakeWhereAccessChanged();
    }
    this.timer = this.watches.size > 0 ? this.scheduleTick() : undefined;
  }

  /** Asks the database, because a token also ends by expiry, of which nobody sends a notice. */
  private async wakeWhereAccessChanged(): Promise<void> {
    const byToken = new Map<string, Promise<Actor>>();
    const checks = [...this.watches].map(async ({ actor, wake }) => {
      const current = byToken.get(actor.tokenId) ?? this.authenticator.refresh(actor);
      byToken.set(actor.tokenId, current);
      try {
        if ((await current).user.role !== actor.user.role) wake();
      } catch (error) {
        if (error instanceof Refusal) wake();
      }
    });
    await Promise.all(checks);
  }
}
