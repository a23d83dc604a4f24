import { useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useChange, useGraphql } from '../../api/use-graphql';
import { useVersionedChange } from '../../api/use-versioned-change';
import { isAdmin, useViewer } from '../../shell/viewer';
import { Button } from '../../ui/button';
import { ConflictNotice } from '../../ui/conflict-notice';
import { Confirm } from '../../ui/dialog';
import { Field, Form, Input, readFormText } from '../../ui/form';
import { formatCount, formatUsd } from '../../ui/format';
import { Actions, Card, Section } from '../../ui/page';
import { Loaded, Notice } from '../../ui/states';
import { Fields, Labelled } from '../../ui/value';
import { Visible } from '../../ui/visible';
import styles from './organization-tab.module.css';

const RetentionQuery = graphql(`
  query Retention {
    viewer {
      organization {
        retentionDays
        retentionVersion
      }
    }
  }
`);

const Rename = graphql(`
  mutation Rename($input: RenameOrganizationInput!) {
    renameOrganization(input: $input) {
      __typename
    }
  }
`);

export function OrganizationTab() {
  const viewer = useViewer();
  const retention = useGraphql(RetentionQuery, {});
  return (
    <div className={styles.sections}>
      <Section
        title="Organization"
        description={!viewer.isOperator && 'Only whoever operates this server can rename it.'}
      >
        <Card>
          <Fields>
            <Labelled label="Name">
              <Visible>{viewer.organization.name}</Visible>
            </Labelled>
            <Labelled label="Id for the API">
              <code>{viewer.organization.id}</code>
            </Labelled>
          </Fields>
          {viewer.isOperator && <RenameForm />}
        </Card>
      </Section>
      <LimitsSection />
      <Section
        title="Retention"
        description="Erasing a run removes what it said and did. That it existed stays on record."
      >
        <Loaded query={retention}>
          {({ viewer: { organization } }) => (
            <Card>
              <p role="status">{describeRetention(organization.retentionDays)}</p>
              {isAdmin(viewer) && <RetentionForm saved={organization} />}
            </Card>
          )}
        </Loaded>
      </Section>
    </div>
  );
}

function RenameForm() {
  const { id } = useViewer().organization;
  const rename = useChange(Rename);
  return (
    <Form
      onSubmit={(data) =>
        rename.mutate({ input: { organizationId: id, name: readFormText(data, 'name') } })
      }
    >
      <Field
        label="New name"
        hint="An agent whose file admits this organization by name must be given the new one."
        error={rename.error?.message}
      >
        <Input name="name" required maxLength={100} onChange={rename.reset} />
      </Field>
      {rename.isSuccess && <Notice tone="success">The name is changed.</Notice>}
      <Actions>
        <Button type="submit" isBusy={rename.isPending}>
          Rename
        </Button>
      </Actions>
    </Form>
  );
}

const Limits = graphql(`
  query Limits {
    viewer {
      organization {
        monthlyCostUsd
        isMonthlyCostPartial
        limits {
          maxConcurrentRuns
          maxMonthlyCostUsd
        }
      }
    }
  }
`);

function LimitsSection() {
  const query = useGraphql(Limits, {});
  return (
    <Section
      title="Limits"
      description="Whoever operates this server sets them. A month is a calendar month in UTC."
    >
      <Loaded query={query}>
        {({ viewer: { organization } }) => {
          const { maxConcurrentRuns: runs, maxMonthlyCostUsd: usd } = organization.limits;
          return (
            <Card>
              <Fields>
                <Labelled label="Runs at once">
                  {runs === null ? 'No limit' : formatCount(runs)}
                </Labelled>
                <Labelled label="Monthly limit">
                  {usd === null ? 'No limit' : formatUsd(usd)}
                </Labelled>
                <Labelled label="Spent this month">
                  {formatUsd(organization.monthlyCostUsd)}
                  {organization.isMonthlyCostPartial && ', plus calls that had no price'}
                </Labelled>
              </Fields>
              {usd !== null && organization.monthlyCostUsd >= usd && (
                <Notice tone="warning">
                  The monthly limit is spent. Runs are suspended until it is raised or the month
                  ends.
                </Notice>
              )}
            </Card>
          );
        }}
      </Loaded>
    </Section>
  );
}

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

type Retention = ResultOf<typeof RetentionQuery>['viewer']['organization'];

function describeRetention(days: number | null): string {
  if (days === null) return 'Finished runs are kept for ever.';
  return `Runs are erased ${formatCount(days, 'day')} after they finish.`;
}

function RetentionForm({ saved }: { saved: Retention }) {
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
