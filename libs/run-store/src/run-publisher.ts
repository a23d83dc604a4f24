import { type ChainOwner, isFinished } from '@holdpoint/core';
import { metrics } from '@holdpoint/telemetry';
import { Logger } from '@nestjs/common';
import type { RunWrite } from './statements/write-runs';

const logger = new Logger('Runs');

/** Counts and logs a change of status, once it is committed. */
export function reportWrite({ id, organizationId }: ChainOwner, write: RunWrite): void {
  const { status, expected, failure } = write;
  if (status === expected.status) return;
  if (isFinished(status)) metrics.finishedRuns.inc({ outcome: status.toLowerCase() });
  // A failure's message may quote the conversation, so only its code is logged.
  if (failure) logger.log({ runId: id, organizationId, code: failure.code }, 'A run failed');
  else logger.debug({ runId: id, organizationId, status }, 'A run changed its status');
}
