import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { startChild, type Child } from '../child';
import type { Milestone, Tally, Task, WorldMessage } from './task';

const PATIENCE_MS = 120_000;

/** The model and the tools, in a process of their own. It sees how far each run has got. */
export class World {
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #tasks: Task[] = [];
  readonly #server: Child<string>;

  static async start(): Promise<World> {
    return new World(await startChild<string>(join(__dirname, 'server.ts')));
  }

  private constructor(server: Child<string>) {
    this.#server = server;
    server.process.on('message', (message: WorldMessage) => {
      if ('tallies' in message) this.#events.emit('tallies', new Map(message.tallies));
      else this.#events.emit(`${message.milestone} of task ${message.task}`, message.atMs);
    });
  }

  get url(): string {
    return this.#server.greeting;
  }

  get taskCount(): number {
    return this.#tasks.length;
  }

  newTask(shape: Omit<Task, 'id'>): Task {
    const task = { id: this.#tasks.length, ...shape };
    this.#tasks.push(task);
    return task;
  }

  /** Does `act`, and resolves to the time at which the milestone's request arrived. */
  async timeOf(task: Task, milestone: Milestone, act: () => unknown): Promise<number> {
    const [atMs] = await Promise.all([
      this.#next<number>(`${milestone} of task ${task.id}`),
      act(),
    ]);
    return atMs;
  }

  /** A system that skips or repeats work has no figure. Resolves to the number of tool calls. */
  async checkCalls(): Promise<number> {
    this.#server.process.send('tallies');
    const tallies = await this.#next<Map<number, Tally>>('tallies');
    let total = 0;
    for (const { id, steps, tool } of this.#tasks) {
      const calls = steps - 1 + (tool === 'stall' ? 1 : 0);
      const seen = tallies.get(id) ?? { steps: 0, calls: 0 };
      if (seen.steps !== steps || seen.calls !== calls) {
        throw new Error(
          `Task ${id} took ${seen.steps} model steps and ${seen.calls} tool calls, ` +
            `not ${steps} and ${calls}.`,
        );
      }
      total += seen.calls;
    }
    return total;
  }

  stop(): Promise<unknown> {
    return this.#server.kill();
  }

  async #next<Value>(event: string): Promise<Value> {
    try {
      const [value] = await once(this.#events, event, { signal: AbortSignal.timeout(PATIENCE_MS) });
      return value;
    } catch {
      throw new Error(`No ${event} within ${PATIENCE_MS / 1000} s.`);
    }
  }
}
