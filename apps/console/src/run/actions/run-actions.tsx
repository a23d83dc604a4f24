import { Ban, Download, GitFork, RotateCw } from 'lucide-react';
import { useState } from 'react';
import { useViewer } from '../../shell/viewer';
import { Button, ButtonLink } from '../../ui/button';
import type { Run, Step } from '../use-run';
import { CancelDialog } from './cancel-dialog';
import { ForkDialog } from './fork-dialog';
import { RetryDialog } from './retry-dialog';

/** Suspensions that a retry cannot shorten. */
const ENDS_BY_ITSELF = ['CHILD_RUN', 'PAUSED'];

export function RunActions({ run, steps }: { run: Run; steps: Step[] }) {
  const [dialog, setDialog] = useState<'retry' | 'fork' | 'cancel'>();
  const close = () => setDialog(undefined);
  const isOwn = useViewer().user.id === run.startedBy.id;
  const isStopped =
    run.status === 'FAILED' ||
    (run.suspension !== null && !ENDS_BY_ITSELF.includes(run.suspension.reason));
  return (
    <>
      {run.canRetry && isStopped && !run.erasedAt && (
        <Button variant="primary" onClick={() => setDialog('retry')}>
          <RotateCw />
          Retry
        </Button>
      )}
      {run.canFork && isOwn && !run.parent && !run.isWaiting && !run.erasedAt && (
        <Button onClick={() => setDialog('fork')}>
          <GitFork />
          Fork
        </Button>
      )}
      <ButtonLink to={`/audit/runs/${run.id}`} reloadDocument download={`run-${run.id}.jsonl`}>
        <Download />
        Export
      </ButtonLink>
      {run.canCancel && !run.finishedAt && (
        <Button variant="danger" onClick={() => setDialog('cancel')}>
          <Ban />
          Cancel run
        </Button>
      )}
      {dialog === 'retry' && <RetryDialog run={run} onClose={close} />}
      {dialog === 'fork' && <ForkDialog run={run} steps={steps} onClose={close} />}
      {dialog === 'cancel' && <CancelDialog run={run} onClose={close} />}
    </>
  );
}
