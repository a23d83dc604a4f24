import { Ban, Download, GitFork, RotateCw } from 'lucide-react';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { graphql } from '../api/graphql';
import { RetryRun, CancelRun } from '../api/run-mutations';
import { useChange, useGraphql } from '../api/use-graphql';
import { useIdempotencyKey } from '../api/use-idempotency-key';
import { Button, ButtonLink } from '../ui/button';
import { FormDialog, Confirm } from '../ui/dialog';
import { Field, Input, readFormText, Select, Textarea } from '../ui/form';
import { formatCount, formatUsd } from '../ui/format';
import type { Run, Step } from './use-run';

const Fork = graphql(`
  mutation ForkRun($input: ForkAgentRunInput!) {
    forkAgentRun(input: $input) {
      agentRun {
        id
      }
    }
  }
`);

const Backends = graphql(`
  query ForkBackends {
    viewer {
      organization {
        backends {
          name
          label
        }
      }
    }
  }
`);

interface DialogProps {
  run: Run;
  onClose: () => void;
}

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

function RetryDialog({ run, onClose }: DialogProps) {
  const retry = useChange(RetryRun);
  return (
    <FormDialog
      title="Retry this run"
      description="It goes on from where it stopped. Calls that have finished are not sent again."
      action="Retry"
      leave="Go back"
      change={retry}
      onClose={onClose}
      onSubmit={(data) =>
        retry.mutate({ id: run.id, budget: readBudget(data) }, { onSuccess: onClose })
      }
    >
      {run.suspension?.reason === 'BUDGET' && (
        <Limits usage={run.usage} exhausted={run.suspension.missing} />
      )}
    </FormDialog>
  );
}

function Limits({ usage, exhausted }: { usage: Run['usage']; exhausted: string[] }) {
  const tokens = usage.inputTokens + usage.outputTokens;
  const hint = (used: string) => `For the whole run, which has used ${used}.`;
  return (
    <>
      <Field label="New limit in tokens" hint={hint(formatCount(tokens))}>
        <Input
          name="tokens"
          type="number"
          min={tokens + 1}
          required={exhausted.includes('tokens')}
        />
      </Field>
      {usage.costUsd !== null && (
        <Field label="New limit in dollars" hint={hint(formatUsd(usage.costUsd))}>
          <Input
            name="usd"
            type="number"
            step="any"
            min={usage.costUsd}
            required={exhausted.includes('usd')}
          />
        </Field>
      )}
    </>
  );
}

function readBudget(data: FormData): Record<string, number> | undefined {
  const units = ['tokens', 'usd'].filter((unit) => readFormText(data, unit) !== '');
  if (units.length === 0) return undefined;
  return Object.fromEntries(units.map((unit) => [unit, Number(readFormText(data, unit))]));
}

function ForkDialog({ run, steps, onClose }: DialogProps & { steps: Step[] }) {
  const fork = useChange(Fork);
  const keys = useIdempotencyKey();
  const navigate = useNavigate();
  const backends = useGraphql(Backends, {}).data?.viewer.organization.backends ?? [];
  const settled = steps.filter(({ isSettled }) => isSettled).map(({ number }) => number);

  function submit(data: FormData) {
    const input = {
      agentRunId: run.id,
      afterStep: Number(readFormText(data, 'afterStep')),
      message: readFormText(data, 'message').trim() || undefined,
      backend: readFormText(data, 'backend') || undefined,
    };
    fork.mutate(
      { input: { ...input, idempotencyKey: keys.keyFor(JSON.stringify(input)) } },
      { onSuccess: ({ forkAgentRun }) => void navigate(`/runs/${forkAgentRun.agentRun.id}`) },
    );
  }

  return (
    <FormDialog
      title="Fork this run"
      description="A new run goes on from a copy of this one, which stays as it is."
      action="Fork"
      leave="Go back"
      change={fork}
      onClose={onClose}
      onSubmit={submit}
    >
      <Field
        label="Copy up to"
        hint="Copied calls do not run again. The fork knows nothing of later steps, so it may repeat their calls."
      >
        <Select name="afterStep" defaultValue={settled.at(-1)}>
          <option value={0}>The message</option>
          {settled.map((number) => (
            <option key={number} value={number}>
              Step {number}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="New message" hint="Optional. Without one, the model goes on from the copy.">
        <Textarea name="message" rows={3} />
      </Field>
      {backends.length > 0 && (
        <Field label="Model">
          <Select name="backend">
            <option value="">The same</option>
            {backends.map(({ name, label }) => (
              <option key={name} value={name}>
                {label ?? name}
              </option>
            ))}
          </Select>
        </Field>
      )}
    </FormDialog>
  );
}

function CancelDialog({ run, onClose }: DialogProps) {
  const cancel = useChange(CancelRun);
  return (
    <Confirm
      title="Cancel this run?"
      description="It stops for good, with its sub-agents. Calls that were already sent are not undone."
      action="Cancel run"
      change={cancel}
      onConfirm={() => cancel.mutate({ id: run.id }, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}
