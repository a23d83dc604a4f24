import {
  getLatestText,
  getOutput,
  listToolCalls,
  type Decision,
  type Failure,
  type HoldView,
  type Json,
  type ModelRequest,
  type Person,
  type RunStatus,
  type ToolCallView,
} from '@holdpoint/core';
import type { MemoryRun } from './memory-run';

/** People with the same address are the same person. */
export function toPerson({ email = 'member@example.com', ...rest }: Partial<Person> = {}): Person {
  return { id: email, email, role: 'MEMBER', groups: [], ...rest };
}

const OWNER = toPerson({ email: 'owner@example.com', role: 'OWNER' });

export interface Denial {
  /** One of `holds`. Needed where several are open. */
  hold?: HoldView;
  /** An owner by default. */
  by?: Partial<Person>;
  reason?: string;
}

export interface Approval extends Denial {
  /** Replaces the model's arguments. */
  arguments?: Json;
  /** The answer to a question, or what a call in doubt turned out to return. */
  result?: Json;
}

/** A run that has gone as far as it can. Each action takes it on until it rests again. */
export class TestRun {
  constructor(
    private readonly run: MemoryRun,
    /** What the model was sent. */
    readonly requests: ModelRequest[],
    private readonly hasCrashed: () => boolean,
  ) {}

  get status(): RunStatus {
    return this.run.status;
  }

  /** The open ones. */
  get holds(): HoldView[] {
    return this.run.holds;
  }

  get toolCalls(): ToolCallView[] {
    return listToolCalls(this.run.state);
  }

  get text(): string {
    return getLatestText(this.run.state);
  }

  get output(): Json {
    return getOutput(this.run.state);
  }

  get failure(): Failure | undefined {
    const { ending } = this.run.state;
    return ending?.status === 'FAILED' ? ending.failure : undefined;
  }

  /** Whether the run has reached its crash point. */
  get crashed(): boolean {
    return this.hasCrashed();
  }

  approve({ hold, by, ...decision }: Approval = {}): Promise<void> {
    return this.decide({ ...decision, approved: true }, hold, by);
  }

  deny({ hold, by, reason }: Denial = {}): Promise<void> {
    return this.decide({ reason, approved: false }, hold, by);
  }

  /** Moves the run's clock on, so that holds expire. It takes no real time. */
  async wait(ms: number): Promise<void> {
    this.run.wait(ms);
    await runWorkers(this.run);
  }

  private async decide(
    decision: Omit<Decision, 'toolCallId'>,
    hold = this.getOnlyHold(),
    by: Partial<Person> = OWNER,
  ): Promise<void> {
    const decisions = [{ ...decision, toolCallId: hold.toolCallId }];
    this.run.submit(
      { decisions, partial: true },
      toPerson({ email: 'approver@example.com', ...by }),
    );
    await runWorkers(this.run);
  }

  private getOnlyHold(): HoldView {
    const [hold, ...others] = this.holds;
    if (!hold) throw new Error(`Nothing is held. The run is ${this.status}.`);
    if (others.length > 0)
      throw new Error('Several holds are open. Name one: { hold: run.holds[0] }.');
    return hold;
  }
}

/** Workers take the run in turn, the next one after a crash, until it rests. */
export async function runWorkers(run: MemoryRun): Promise<void> {
  while (run.status === 'PENDING' || run.status === 'RUNNING') await run.activate();
}
