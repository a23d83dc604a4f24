import { Settings } from '@holdpoint/config';
import { Injectable } from '@nestjs/common';
import { JobSender, type NewJob } from './job-sender';
import { RUN_QUEUE, type RunJob } from './run-job';

/** The rest of a backlog waits in PostgreSQL alone. */
const MOST_JOBS = 256;
/** Up to here jobs are sent without a look at the queue, and at this length it is filled again. */
const FEW_JOBS = MOST_JOBS / 2;

/** Wakes workers for runs, with a queue that stays short however many are due. */
@Injectable()
export class RunQueue extends JobSender<RunJob> {
  /** The queue's length at the last look, and all that this process has sent since. */
  private assumedLength = 0;

  constructor(settings: Settings) {
    super(RUN_QUEUE, settings.redisUrl);
  }

  /** Call it once for each run that became due, after the commit. */
  wake(): void {
    this.add({ name: 'activate', data: {} });
  }

  /** If the queue is short, brings it up to one job for each run that could be claimed. */
  async refill(countRuns: (most: number) => Promise<number>): Promise<void> {
    if (!this.isConnected) return;
    const length = await this.countWaiting();
    if (length > FEW_JOBS) return;
    const runs = await countRuns(MOST_JOBS);
    this.assumedLength = Math.max(this.assumedLength, length);
    for (let place = length; place < runs; place++) this.wake();
  }

  protected override async admit(jobs: NewJob<RunJob>[]): Promise<NewJob<RunJob>[]> {
    if (this.assumedLength + jobs.length > FEW_JOBS) this.assumedLength = await this.countWaiting();
    const length = this.assumedLength;
    const admitted = jobs.slice(0, Math.max(MOST_JOBS - length, 0));
    this.assumedLength += admitted.length;
    return admitted.map((job, index) =>
      length + index < FEW_JOBS ? job : { ...job, data: { refills: true } },
    );
  }
}
