import { Lock, Plus, Webhook as WebhookIcon } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../api/graphql';
import { useGraphql } from '../../api/use-graphql';
import { isAdmin, useViewer } from '../../shell/viewer';
import { Button } from '../../ui/button';
import { Card, Section } from '../../ui/page';
import { Empty, Loaded } from '../../ui/states';
import { Table } from '../../ui/table';
import { Time } from '../../ui/time';
import styles from '../lists.module.css';
import { DeliveryFragment, DeliveryStatus, REFRESH } from './deliveries';
import { subscriptionInWords, WebhookFragment } from './webhook';
import { NewWebhook } from './webhook-dialogs';

const Webhooks = graphql(
  `
    query Webhooks {
      viewer {
        organization {
          webhooks {
            ...WebhookSummary
            deliveries(first: 1) {
              edges {
                node {
                  ...Delivery
                }
              }
            }
          }
        }
      }
    }
  `,
  [WebhookFragment, DeliveryFragment],
);

type Listed = ResultOf<typeof Webhooks>['viewer']['organization']['webhooks'];

export function WebhooksTab() {
  const enabled = isAdmin(useViewer());
  const query = useGraphql(Webhooks, {}, { ...REFRESH, enabled });
  const [isCreating, setCreating] = useState(false);
  if (!enabled) return <Empty icon={Lock} title="Only owners and admins manage webhooks" />;
  return (
    <Section
      title="Webhooks"
      description="Tell your own service, or a Slack channel, when a run needs a person or ends."
      actions={
        <Button variant="primary" onClick={() => setCreating(true)}>
          <Plus /> New webhook
        </Button>
      }
    >
      <Loaded query={query}>
        {({ viewer }) => <WebhookTable webhooks={viewer.organization.webhooks} />}
      </Loaded>
      {isCreating && <NewWebhook onClose={() => setCreating(false)} />}
    </Section>
  );
}

function WebhookTable({ webhooks }: { webhooks: Listed }) {
  if (webhooks.length === 0) {
    return (
      <Card>
        <Empty icon={WebhookIcon} title="No webhooks">
          Add one, so that nobody has to keep the inbox open.
        </Empty>
      </Card>
    );
  }
  return (
    <Table label="Webhooks">
      <thead>
        <tr>
          <th>Address</th>
          <th>Latest delivery</th>
          <th data-wide>Created</th>
        </tr>
      </thead>
      <tbody>
        {webhooks.map((webhook) => {
          const latest = webhook.deliveries.edges[0]?.node;
          return (
            <tr key={webhook.id}>
              <th scope="row" className={styles.name}>
                <Link to={webhook.id}>{webhook.origin}</Link>
                <div className={styles.note}>{subscriptionInWords(webhook)}</div>
              </th>
              <td>{latest ? <DeliveryStatus delivery={latest} /> : 'None'}</td>
              <td data-wide>
                <Time at={webhook.createdAt} />
              </td>
            </tr>
          );
        })}
      </tbody>
    </Table>
  );
}
