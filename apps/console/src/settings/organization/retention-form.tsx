import { useState } from 'react';
import { graphql } from '../../api/graphql';
import { useChange } from '../../api/use-graphql';
import { useViewer } from '../../shell/viewer';
import { Button } from '../../ui/button';
import { Confirm } from '../../ui/dialog';
import { Field, Form, Input, textIn } from '../../ui/form';
import { formatCount } from '../../ui/format';
import { Actions } from '../../ui/page';

const SetRetention = graphql(`
  mutation SetRetention($input: SetRetentionInput!) {
    setRetention(input: $input) {
      __typename
    }
  }
`);

export function retentionInWords(days: number | null): string {
  if (days === null) return 'Finished runs are kept for ever.';
  return `Runs are erased ${formatCount(days, 'day')} after they finish.`;
}

export function RetentionForm({ saved }: { saved: number | null }) {
  const organizationId = useViewer().organization.id;
  const change = useChange(SetRetention);
  const [shorter, setShorter] = useState<number>();
  const close = () => setShorter(undefined);
  const save = (days: number | null) =>
    change.mutate({ input: { organizationId, days } }, { onSuccess: close });

  function submit(data: FormData) {
    const typed = textIn(data, 'days');
    const days = typed === '' ? null : Number(typed);
    change.reset();
    if (days !== null && days < (saved ?? Infinity)) setShorter(days);
    else save(days);
  }

  return (
    <>
      <Form onSubmit={submit}>
        <Field
          label="Days to keep a finished run"
          hint="Leave it empty to keep runs for ever."
          error={change.error?.message}
        >
          <Input name="days" type="number" min={1} defaultValue={saved ?? ''} />
        </Field>
        <Actions>
          <Button type="submit" isBusy={change.isPending}>
            Save retention
          </Button>
        </Actions>
      </Form>
      {shorter !== undefined && (
        <Confirm
          title={`Erase runs after ${formatCount(shorter, 'day')}?`}
          description="Runs that finished longer ago than that are erased at once, with their messages, calls and approvals. This cannot be undone."
          action="Erase older runs"
          change={change}
          onConfirm={() => save(shorter)}
          onClose={close}
        />
      )}
    </>
  );
}
