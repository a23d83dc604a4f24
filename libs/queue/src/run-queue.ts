import { Settings } from '@holdpoint/config';
import { Injectable } from '@nestjs/common';
import { JobSender } from './job-sender';
import { RUN_QUEUE, type RunJob } from './run-job';

export interface Wake {
  id: string;
  wakeCount: number;
}

/** Wakes workers for runs. */
@Injectable()
export class RunQueue extends JobSender<RunJob> {
  constructor(settings: Settings) {
    super(RUN_QUEUE, settings.redisUrl);
  }

  wake({ id, wakeCount }: Wake): void {
    this.add({ name: 'activate', data: { runId: id }, opts: { jobId: `${id}-${wakeCount}` } });
  }
}
