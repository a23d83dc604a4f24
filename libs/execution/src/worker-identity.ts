import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';

/** New at each start, so a restarted worker inherits no lease. */
@Injectable()
export class WorkerIdentity {
  readonly id = uuid();
}
