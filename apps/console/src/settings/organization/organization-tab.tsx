import { graphql } from '../../api/graphql';
import { useChange, useGraphql } from '../../api/use-graphql';
import { isAdmin, useViewer } from '../../shell/viewer';
import { Button } from '../../ui/button';
import { Field, Form, Input, readFormText } from '../../ui/form';
import { formatCount, formatUsd } from '../../ui/format';
import { Actions, Card, Section } from '../../ui/page';
import { Loaded, Notice } from '../../ui/states';
import { Fields, Labelled } from '../../ui/value';
import { Visible } from '../../ui/visible';
import styles from './organization-tab.module.css';
import { RetentionForm, describeRetention } from './retention-form';

const Retention = graphql(`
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
  const retention = useGraphql(Retention, {});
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
