import { useNavigate } from 'react-router';
import { graphql } from '../../api/graphql';
import { useChange, useGraphql } from '../../api/use-graphql';
import { useIdempotencyKey } from '../../api/use-idempotency-key';
import { FormDialog } from '../../ui/dialog';
import { Field, Select, Textarea, readFormText } from '../../ui/form';
import type { Run, Step } from '../use-run';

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

export function ForkDialog({
  run,
  steps,
  onClose,
}: {
  run: Run;
  steps: Step[];
  onClose: () => void;
}) {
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
