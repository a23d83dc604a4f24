import { NoticeListeners, RunConsumer } from '@holdpoint/queue';
import {
  Backlog,
  DueErasures,
  ModelGates,
  OverdueHolds,
  PausedRuns,
  RunFiles,
  Sweeps,
  Workers,
} from '@holdpoint/execution';
import { Scheduler } from '@holdpoint/schedules';
import { McpConnections } from '@holdpoint/tools';
import { Injectable, Logger } from '@nestjs/common';
import { Activations } from './activations';
import { AgentLoader } from './agents/agent-loader';
import { Resumer } from './agents/resumer';
import { repeat } from './repeat';
import { RunProcessor } from './run-processor';
import { WebhookRounds } from './webhook-rounds';

/** A worker's life: it beats, sweeps and takes jobs, and at the end hands its runs back. */
@Injectable()
export class Shift {
  private readonly logger = new Logger(Shift.name);
  private readonly ended = new AbortController();

  constructor(
    private readonly workers: Workers,
    private readonly sweeps: Sweeps,
    private readonly backlog: Backlog,
    private readonly overdue: OverdueHolds,
    private readonly paused: PausedRuns,
    private readonly erasures: DueErasures,
    private readonly files: RunFiles,
    private readonly gates: ModelGates,
    private readonly ticks: Scheduler,
    private readonly consumer: RunConsumer,
    private readonly processor: RunProcessor,
    private readonly activations: Activations,
    private readonly agents: AgentLoader,
    private readonly resumer: Resumer,
    private readonly connections: McpConnections,
    private readonly notices: NoticeListeners,
    private readonly webhooks: WebhookRounds,
  ) {}

  async begin(): Promise<void> {
    // A claim is safe only once this worker's lease is on record.
    await this.beat();
    await this.gates.review();
    const rhythm = { everyMs: this.workers.beatIntervalMs, until: this.ended.signal };
    void repeat('beat', rhythm, () => this.beat());
    void repeat('sweep', rhythm, () => this.sweeps.freeAbandoned());
    void repeat('release of due runs', rhythm, () => this.backlog.release());
    void repeat('look for missing tools', rhythm, () => this.resumer.lookAgain());
    void repeat('review of limits', rhythm, () => this.gates.review());
    void repeat('expiry of holds', rhythm, () => this.overdue.expire());
    void repeat('release of paused runs', rhythm, () => this.paused.resume());
    void repeat('erasure of old runs', rhythm, () => this.erasures.eraseSome(rhythm.until));
    void repeat('sweep of unused uploads', rhythm, () => this.files.sweep());
    void repeat('sweep of schedules', rhythm, () => this.ticks.take(rhythm.until));
    this.notices.listen('cancels', (runId) => this.hearCancel(runId));
    await this.webhooks.begin();
    await this.consumer.start((job) => {
      // If it fails, the next release in the rhythm makes up for it.
      if (job.refills) this.backlog.release().catch(() => undefined);
      return this.processor.process(job);
    });
  }

  /** Beats go on during the drain, so that a call that is still running keeps its run. */
  async end(): Promise<void> {
    this.consumer.stop();
    await Promise.all([this.activations.drain(), this.webhooks.end()]);
    this.ended.abort();
    await this.workers.leave().catch((err: unknown) => {
      this.logger.warn({ err }, 'Could not sign off; the lease will run out instead');
    });
    await this.connections.close();
  }

  private async beat(): Promise<void> {
    const lost = await this.workers.beat(this.activations.claims(), this.agents.lackingVersions());
    this.activations.abandon(lost);
  }

  /** A notice is only a hint, so an early beat asks the database. If it fails, the next one does. */
  private hearCancel(runId: string | undefined): void {
    if (this.activations.claims().some(({ id }) => id === runId))
      this.beat().catch(() => undefined);
  }
}
