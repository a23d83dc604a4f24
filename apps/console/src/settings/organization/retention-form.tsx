import { useState } from 'react';
import { graphql } from '../../api/graphql';
import { useVersionedChange } from '../../api/use-versioned-change';
import { useViewer } from '../../shell/viewer';
import { Button } from '../../ui/button';
import { ConflictNotice } from '../../ui/conflict-notice';
import { Confirm } from '../../ui/dialog';
import { Field, Form, Input, readFormText } from '../../ui/form';
import { formatCount } from '../../ui/format';
import { Actions } from '../../ui/page';

const SetRetention = graphql(`
  mutation SetRetention($input: SetRetentionInput!) {
    setRetention(input: $input) {
      organization {
        retentionDays
        retentionVersion
      }
    }
  }
`);

interface Retention {
  retentionDays: number | null;
  retentionVersion: string;
}

export function describeRetention(days: number | null): string {
  if (days === null) return 'Finished runs are kept for ever.';
  return `Runs are erased ${formatCount(days, 'day')} after they finish.`;
}

export function RetentionForm({ saved }: { saved: Retention }) {
  const organizationId = useViewer().organization.id;
  // What the field was filled with or last saved, whatever is read in the background.
  const [seen, setSeen] = useState(saved);
  const change = useVersionedChange(SetRetention, seen.retentionVersion);
  const [shorter, setShorter] = useState<number>();
  const close = () => setShorter(undefined);

  function save(days: number | null) {
    change.mutate(
      { input: { organizationId, days, expectedVersion: seen.retentionVersion } },
      {
        onSuccess({ setRetention }) {
          setSeen(setRetention.organization);
          close();
        },
        onError: close,
      },
    );
  }

  function submit(data: FormData) {
    const typed = readFormText(data, 'days');
    const days = typed === '' ? null : Number(typed);
    change.reset();
    // After a conflict, the period that this replaces may be any other than the one that was seen.
    const replaced = change.conflict?.isAccepted ? null : seen.retentionDays;
    if (days !== null && days < (replaced ?? Infinity)) setShorter(days);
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
          <Input name="days" type="number" min={1} defaultValue={seen.retentionDays ?? ''} />
        </Field>
        <ConflictNotice conflict={change.conflict} />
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
          change={{ isPending: change.isPending, error: null }}
          onConfirm={() => save(shorter)}
          onClose={close}
        />
      )}
    </>
  );
}
