import { useState } from 'react';
import { useAgents } from '../agents/use-agents';
import { graphql } from '../api/graphql';
import { useChange, useGraphql } from '../api/use-graphql';
import { useVersionedChange } from '../api/use-versioned-change';
import { useViewer } from '../shell/viewer';
import { Confirm, FormDialog } from '../ui/dialog';
import { Checkbox, Field, Input, readFormText, Select, Textarea } from '../ui/form';
import { ErrorNotice } from '../ui/states';
import { Visible } from '../ui/visible';
import type { Schedule } from './schedule';
import styles from './schedules.module.css';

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

const NextTicks = graphql(`
  query NextTicks($cron: String!, $timeZone: String!) {
    nextTicks(cron: $cron, timeZone: $timeZone)
  }
`);

const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

interface Props {
  schedule?: Schedule;
}

function readChoices(data: FormData) {
  return {
    name: readFormText(data, 'name'),
    agentName: readFormText(data, 'agentName'),
    message: readFormText(data, 'message'),
    cron: readFormText(data, 'cron'),
    timeZone: readFormText(data, 'timeZone'),
    overlap: data.has('skips') ? ('SKIP' as const) : ('ALLOW' as const),
  };
}

function ScheduleFields({ schedule }: Props) {
  const agents = useAgents();
  const offered =
    agents.data?.viewer.organization.agents
      .filter(({ viewerCanStart }) => viewerCanStart)
      .map(({ name }) => name) ?? [];
  const names = new Set(schedule ? [schedule.agentName, ...offered] : offered);
  return (
    <>
      <div className={styles.pair}>
        <Field label="Name">
          <Input name="name" required autoComplete="off" defaultValue={schedule?.name} />
        </Field>
        <Field label="Agent">
          <Select name="agentName" required>
            {[...names].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        </Field>
      </div>
      <ErrorNotice error={agents.error} />
      <Field label="Message">
        <Textarea name="message" required rows={3} defaultValue={schedule?.message} />
      </Field>
      <Timing schedule={schedule} />
      <Checkbox name="skips" defaultChecked={schedule?.overlap !== 'ALLOW'}>
        Skip while an earlier run is unfinished
      </Checkbox>
    </>
  );
}

function Timing({ schedule }: Props) {
  const [cron, setCron] = useState(schedule?.cron ?? '0 9 * * MON-FRI');
  const [timeZone, setTimeZone] = useState(schedule?.timeZone ?? OWN_ZONE);
  const { data, error } = useGraphql(NextTicks, { cron, timeZone }, { keepsPrevious: true });
  const zones = new Set(['UTC', ...Intl.supportedValuesOf('timeZone'), timeZone]);
  const next = data?.nextTicks.slice(0, 2).map((at) => formatInTimeZone(at, timeZone));
  return (
    <>
      <div className={styles.pair}>
        <Field label="When (cron)" hint="Minute, hour, day, month, weekday">
          <Input
            name="cron"
            required
            autoComplete="off"
            spellCheck={false}
            value={cron}
            onChange={({ target }) => setCron(target.value)}
          />
        </Field>
        <Field label="Time zone">
          <Select
            name="timeZone"
            value={timeZone}
            onChange={({ target }) => setTimeZone(target.value)}
          >
            {[...zones].map((zone) => (
              <option key={zone}>{zone}</option>
            ))}
          </Select>
        </Field>
      </div>
      <p role="status" className={styles.preview} data-invalid={error !== null}>
        {error?.message ?? (next && `Next: ${next.join(', then ')}`)}
      </p>
    </>
  );
}

function formatInTimeZone(at: string, timeZone: string): string {
  return new Date(at).toLocaleString(undefined, {
    dateStyle: 'medium',
    timeStyle: 'short',
    timeZone,
  });
}
