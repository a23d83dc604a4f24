import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { Settings } from '@holdpoint/config';
import { Injectable } from '@nestjs/common';
import type { Job } from 'bullmq';
import { QueueConsumer } from './queue-consumer';
import { QueueProducer } from './queue-producer';

export const RUN_QUEUE = 'runs';

/** The rest of a backlog waits in PostgreSQL alone. */
const MOST_JOBS = 256;
/** Below this length, jobs are sent without asking Redis how long the queue is. */
const FEW_JOBS = MOST_JOBS / 2;
/** A run that ends sooner, and does not fail, costs Redis no write for its label. */
const LABEL_AFTER_MS = 250;

/** What Bull Board shows of a run. It holds no content, since operators see every organization's. */
interface RunLabel {
  runId: string;
  organizationId: string;
  agent?: string;
}

/**
 * Only a hint that some run is due: the claim in PostgreSQL picks which, so that organizations take
 * turns. A job therefore gets its label only after the claim, and nothing acts on a label.
 */
interface RunJobData extends Partial<RunLabel> {
  /** The queue was long, so later runs may have got no job. Whoever takes this one sends more. */
  refills?: true;
}

/** A job in a worker's hands. Neither method waits for Redis. */
export interface RunJob {
  refills: boolean;
  label(run: RunLabel): void;
  /** Lists the job as failed once its handler has returned. */
  fail(code: string): void;
}

/** Wakes workers for runs, with a queue that stays short however many are due. */
@Injectable()
export class RunQueue extends QueueProducer<RunJobData> {
  /** The queue's length when last asked, plus all that this process has sent since. */
  private assumedLength = 0;

  constructor(private readonly settings: Settings) {
    super(RUN_QUEUE, 'activate', settings.redisUrl);
  }

  /** Call it once for each run that became due, after the commit. */
  wake(): void {
    this.add({});
  }

  /** If the queue is short, brings it up to one job for each run that could be claimed. */
  async refill(countRuns: (most: number) => Promise<number>): Promise<void> {
    if (!this.isConnected) return;
    const length = await this.queue.getWaitingCount();
    if (length > FEW_JOBS) return;
    const runs = await countRuns(MOST_JOBS);
    this.assumedLength = Math.max(this.assumedLength, length);
    for (let place = length; place < runs; place++) this.wake();
  }

  override createBoardAdapter(): BullMQAdapter {
    return new BullMQAdapter(this.queue, {
      description: 'A job takes whichever run is next. To retry a failed run, follow its link.',
      // A retried job would look for any due run, and leave its failed one as it is.
      allowRetries: false,
      externalJobUrl: ({ data }) => {
        const { runId, agent = 'an agent' } = data as RunJobData;
        const href = `${this.settings.publicUrl}/runs/${runId}`;
        // Bull Board shows no link for undefined, although its types do not allow it.
        return runId ? { href, displayText: `Open the run of ${agent}` } : (undefined as never);
      },
    });
  }

  protected override async admit(jobs: RunJobData[]): Promise<RunJobData[]> {
    if (this.assumedLength + jobs.length > FEW_JOBS) {
      this.assumedLength = await this.queue.getWaitingCount();
    }
    const length = this.assumedLength;
    const admitted = jobs.slice(0, Math.max(MOST_JOBS - length, 0));
    this.assumedLength += admitted.length;
    return admitted.map((job, index) => (length + index < FEW_JOBS ? job : { refills: true }));
  }
}

/** Takes jobs off the queue, as many at once as the worker has slots. */
@Injectable()
export class RunConsumer extends QueueConsumer<RunJobData> {
  constructor(settings: Settings) {
    super(RUN_QUEUE, settings.redisUrl, settings.concurrency);
  }

  start(handle: (job: RunJob) => Promise<void>): Promise<void> {
    return this.consume((job) => handleAndReport(job, handle));
  }
}

async function handleAndReport(job: Job<RunJobData>, handle: (job: RunJob) => Promise<void>) {
  const write = (data: RunJobData) => job.updateData(data).catch(() => undefined);
  // A job that stalled or was retried still has the label of its earlier run.
  if (job.data.runId) void write({});
  let label: RunJobData = {};
  let failureCode: string | undefined;
  let timer: NodeJS.Timeout | undefined;
  await handle({
    refills: job.data.refills === true,
    label: (run) => {
      label = run;
      timer = setTimeout(() => void write(run), LABEL_AFTER_MS);
    },
    fail: (code) => (failureCode = code),
  }).finally(() => clearTimeout(timer));
  if (failureCode === undefined) return;
  await write(label);
  // BullMQ would store the stack, which holds host paths.
  throw Object.assign(new Error(failureCode), { stack: undefined });
}
