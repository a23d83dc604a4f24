import { pause } from '@holdpoint/core';
import { Periodic, type PeriodicOptions } from '@holdpoint/queue';
import { Injectable, Logger } from '@nestjs/common';
import { DiscoveryService, MetadataScanner, Reflector } from '@nestjs/core';
import { setMaxListeners } from 'node:events';

type Method = (until: AbortSignal) => Promise<unknown>;
type Task = PeriodicOptions & { run: () => Promise<unknown> };

/** Finds the methods that are marked `@Periodic`, and keeps calling them. */
@Injectable()
export class PeriodicTasks {
  private readonly logger = new Logger('Worker');
  private readonly stopped = new AbortController();

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly scanner: MetadataScanner,
    private readonly reflector: Reflector,
  ) {}

  async start(defaultEveryMs: number): Promise<void> {
    const tasks = this.discovery.getProviders().flatMap(({ instance }) => this.findTasks(instance));
    // Every task waits on this one signal, and Node takes more than ten listeners for a leak.
    setMaxListeners(0, this.stopped.signal);
    for (const task of tasks) if (task.beforeFirstJob) await task.run();
    for (const task of tasks) void this.repeat(task, task.everyMs ?? defaultEveryMs);
  }

  stop(): void {
    this.stopped.abort();
  }

  private findTasks(provider: unknown): Task[] {
    if (typeof provider !== 'object' || provider === null) return [];
    const prototype = Object.getPrototypeOf(provider) as Record<string, Method>;
    return this.scanner.getAllMethodNames(prototype).flatMap((name) => {
      const method = prototype[name];
      const options = method && this.reflector.get(Periodic, method);
      return options ? { ...options, run: () => method.call(provider, this.stopped.signal) } : [];
    });
  }

  /** A spell of failures is logged once. */
  private async repeat({ name, run }: Task, everyMs: number): Promise<void> {
    let isFailing = false;
    while (!this.stopped.signal.aborted) {
      const next = pause(everyMs, this.stopped.signal);
      try {
        await run();
        if (isFailing) this.logger.log(`The ${name} works again`);
        isFailing = false;
      } catch (err) {
        if (!isFailing) this.logger.warn({ err }, `The ${name} failed, and will be tried again`);
        isFailing = true;
      }
      await next;
    }
  }
}
