import { Compass } from 'lucide-react';
import { useState } from 'react';
import { useParams } from 'react-router';
import { graphql } from '../../api/graphql';
import { useGraphql } from '../../api/use-graphql';
import { Button, ButtonLink } from '../../ui/button';
import { Section } from '../../ui/page';
import { NextPage, Pager, usePages } from '../../ui/pager';
import { Empty, Loaded } from '../../ui/states';
import { Deliveries, DeliveryFragment, REFRESH } from './deliveries';
import { describeSubscription, WebhookFragment } from './webhook';
import { DeleteWebhook, EditWebhook, RotateSecret } from './webhook-dialogs';

const WebhookQuery = graphql(
  `
    query Webhook($id: ID!, $after: CursorKey) {
      viewer {
        organization {
          webhook(id: $id) {
            ...WebhookSummary
            deliveries(first: 20, after: $after) {
              edges {
                node {
                  ...Delivery
                }
              }
              pageInfo {
                ...NextPage
              }
            }
          }
        }
      }
    }
  `,
  [WebhookFragment, DeliveryFragment, NextPage],
);

export function WebhookPage() {
  const { webhookId: id = '' } = useParams();
  const pages = usePages();
  const query = useGraphql(
    WebhookQuery,
    { id, after: pages.after },
    { ...REFRESH, keepsPrevious: true },
  );
  const [open, setOpen] = useState<'edit' | 'rotate' | 'delete'>();
  return (
    <Loaded query={query}>
      {({ viewer }) => {
        const { webhook } = viewer.organization;
        if (!webhook) return <NoSuchWebhook />;
        const dialog = { webhook, onClose: () => setOpen(undefined) };
        return (
          <Section
            title={webhook.origin}
            description={describeSubscription(webhook)}
            actions={
              <>
                <Button onClick={() => setOpen('edit')}>Edit</Button>
                <Button onClick={() => setOpen('rotate')}>Replace secret</Button>
                <Button onClick={() => setOpen('delete')}>Delete</Button>
              </>
            }
          >
            <Deliveries deliveries={webhook.deliveries.edges.map(({ node }) => node)} />
            <Pager pages={pages} pageInfo={webhook.deliveries.pageInfo} />
            {open === 'edit' && <EditWebhook {...dialog} />}
            {open === 'rotate' && <RotateSecret {...dialog} />}
            {open === 'delete' && <DeleteWebhook {...dialog} />}
          </Section>
        );
      }}
    </Loaded>
  );
}

function NoSuchWebhook() {
  return (
    <Empty
      icon={Compass}
      title="There is no such webhook"
      action={<ButtonLink to="/settings/webhooks">Go to webhooks</ButtonLink>}
    >
      It was deleted, or you may not see it.
    </Empty>
  );
}
