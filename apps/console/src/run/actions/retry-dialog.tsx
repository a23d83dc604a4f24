import { graphql } from '../../api/graphql';
import { useChange } from '../../api/use-graphql';
import { FormDialog } from '../../ui/dialog';
import { Field, Input, readFormText } from '../../ui/form';
import { formatCount, formatUsd } from '../../ui/format';
import type { Run } from '../use-run';

const Retry = graphql(`
  mutation RetryRun($id: ID!, $budget: JSON) {
    retryAgentRun(input: { agentRunId: $id, budget: $budget }) {
      agentRun {
        id
      }
    }
  }
`);

export function RetryDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  const retry = useChange(Retry);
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
