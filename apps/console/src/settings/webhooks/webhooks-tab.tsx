import { Lock, Webhook as WebhookIcon } from 'lucide-react';
import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../api/graphql';
import { useGraphql } from '../../api/use-graphql';
import { isAdmin, useViewer } from '../../shell/viewer';
import { AddButton } from '../../ui/dialog';
import { Section } from '../../ui/page';
import { Empty, Loaded } from '../../ui/states';
import { ListTable } from '../../ui/table';
import { Time } from '../../ui/time';
import styles from '../lists.module.css';
import { DeliveryFragment, DeliveryStatus, REFRESH } from './deliveries';
import { describeSubscription, WebhookFragment } from './webhook';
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
  if (!enabled) return <Empty icon={Lock} title="Only owners and admins manage webhooks" />;
  return (
    <Section
      title="Webhooks"
      description="Tell your own service, or a Slack channel, when a run needs a person or ends."
      actions={<AddButton label="New webhook" dialog={NewWebhook} />}
    >
      <Loaded query={query}>
        {({ viewer }) => <WebhookTable webhooks={viewer.organization.webhooks} />}
      </Loaded>
    </Section>
  );
}

function WebhookTable({ webhooks }: { webhooks: Listed }) {
  return (
    <ListTable
      label="Webhooks"
      columns={['Address', 'Latest delivery', { wide: 'Created' }]}
      empty={
        <Empty icon={WebhookIcon} title="No webhooks">
          Add one, so that nobody has to keep the inbox open.
        </Empty>
      }
    >
      {webhooks.map((webhook) => {
        const latest = webhook.deliveries.edges[0]?.node;
        return (
          <tr key={webhook.id}>
            <th scope="row" className={styles.name}>
              <Link to={webhook.id}>{webhook.origin}</Link>
              <div className={styles.note}>{describeSubscription(webhook)}</div>
            </th>
            <td>{latest ? <DeliveryStatus delivery={latest} /> : 'None'}</td>
            <td data-wide>
              <Time at={webhook.createdAt} />
            </td>
          </tr>
        );
      })}
    </ListTable>
  );
}
