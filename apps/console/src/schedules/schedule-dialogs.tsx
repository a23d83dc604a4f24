import { useState } from 'react';
import { graphql } from '../api/graphql';
import { useChange } from '../api/use-graphql';
import { useVersionedChange } from '../api/use-versioned-change';
import { useViewer } from '../shell/viewer';
import { Confirm, FormDialog } from '../ui/dialog';
import { Visible } from '../ui/visible';
import type { Schedule } from './schedule';
import { readChoices, ScheduleFields } from './schedule-fields';

const Create = graphql(`
  mutation CreateSchedule($input: CreateScheduleInput!) {
    createSchedule(input: $input) {
      __typename
    }
  }
`);

const Update = graphql(`
  mutation UpdateSchedule($input: UpdateScheduleInput!) {
    updateSchedule(input: $input) {
      __typename
    }
  }
`);

const Delete = graphql(`
  mutation DeleteSchedule($input: ScheduleInput!) {
    deleteSchedule(input: $input) {
      scheduleId
    }
  }
`);

const AS_YOU = 'Its runs start as you, with your rights and your secrets.';

interface DialogProps {
  schedule: Schedule;
  onClose: () => void;
}

export function NewSchedule({ onClose }: Pick<DialogProps, 'onClose'>) {
  const organizationId = useViewer().organization.id;
  const create = useChange(Create);
  const submit = (data: FormData) =>
    create.mutate({ input: { organizationId, ...readChoices(data) } }, { onSuccess: onClose });
  return (
    <FormDialog
      title="New schedule"
      description={AS_YOU}
      action="Create schedule"
      change={create}
      onClose={onClose}
      onSubmit={submit}
    >
      <ScheduleFields />
    </FormDialog>
  );
}

export function EditSchedule({ schedule: latest, onClose }: DialogProps) {
  const [schedule] = useState(latest);
  const update = useVersionedChange(Update, schedule.version);
  const submit = (data: FormData) =>
    update.mutate(
      { input: { scheduleId: schedule.id, ...readChoices(data) } },
      { onSuccess: onClose },
    );
  return (
    <FormDialog
      title="Edit schedule"
      description={AS_YOU}
      action="Save schedule"
      change={update}
      onClose={onClose}
      onSubmit={submit}
    >
      <ScheduleFields schedule={schedule} />
    </FormDialog>
  );
}

export function DeleteSchedule({ schedule, onClose }: DialogProps) {
  const change = useVersionedChange(Delete, schedule.version);
  return (
    <Confirm
      title="Delete this schedule?"
      description={
        <>
          <Visible>{schedule.name}</Visible> starts no more runs. Those that it has started stay,
          and go on.
        </>
      }
      action="Delete schedule"
      change={change}
      onConfirm={() =>
        change.mutate({ input: { scheduleId: schedule.id } }, { onSuccess: onClose })
      }
      onClose={onClose}
    />
  );
}
