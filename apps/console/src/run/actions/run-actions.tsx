import { Ban, Download, GitFork, RotateCw } from 'lucide-react';
import { useState } from 'react';
import { Button, ButtonLink } from '../../ui/button';
import type { Run, Step } from '../use-run';
import { CancelDialog } from './cancel-dialog';
import { ForkDialog } from './fork-dialog';
import { RetryDialog } from './retry-dialog';

export function RunActions({ run, steps }: { run: Run; steps: Step[] }) {
  const [dialog, setDialog] = useState<'retry' | 'fork' | 'cancel'>();
  const close = () => setDialog(undefined);
  return (
    <>
      {run.viewerActions.includes('RETRY') && (
        <Button variant="primary" onClick={() => setDialog('retry')}>
          <RotateCw />
          Retry
        </Button>
      )}
      {run.viewerActions.includes('FORK') && (
        <Button onClick={() => setDialog('fork')}>
          <GitFork />
          Fork
        </Button>
      )}
      <ButtonLink to={`/audit/runs/${run.id}`} reloadDocument download={`run-${run.id}.jsonl`}>
        <Download />
        Export
      </ButtonLink>
      {run.viewerActions.includes('CANCEL') && (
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
