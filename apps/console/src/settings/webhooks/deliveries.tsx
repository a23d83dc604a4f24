import { Send } from 'lucide-react';
import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../api/graphql';
import { Badge } from '../../ui/badge';
import { formatCount, formatDate, formatDuration } from '../../ui/format';
import { Empty } from '../../ui/states';
import { ListTable } from '../../ui/table';
import { Time } from '../../ui/time';
import { Visible } from '../../ui/visible';
import lists from '../lists.module.css';
import { EVENTS } from './webhook';
import styles from './webhooks.module.css';

/** No subscription tells of an attempt. */
export const REFRESH = { refetchInterval: 3000 };

export const DeliveryFragment = graphql(`
  fragment Delivery on WebhookDelivery {
    id
    event
    status
    runId
    createdAt
    dueAt
    attempts {
      at
      durationMs
      statusCode
      error
    }
  }
`);

type Delivery = ResultOf<typeof DeliveryFragment>;

const STATUSES = {
  PENDING: { label: 'Sending', tone: 'neutral' },
  RETRYING: { label: 'Retrying', tone: 'warning' },
  DELIVERED: { label: 'Delivered', tone: 'success' },
  FAILED: { label: 'Failed', tone: 'danger' },
  DROPPED: { label: 'Dropped', tone: 'neutral' },
} as const;

export function DeliveryStatus({ delivery: { status, attempts } }: { delivery: Delivery }) {
  const { label, tone } =
    STATUSES[status === 'PENDING' && attempts.length > 0 ? 'RETRYING' : status];
  return <Badge tone={tone}>{label}</Badge>;
}

export function Deliveries({ deliveries }: { deliveries: Delivery[] }) {
  return (
    <ListTable
      label="Deliveries"
      columns={['Event', 'Status', 'Attempts']}
      empty={
        <Empty icon={Send} title="No deliveries">
          Each event is listed here for 7 days, with every attempt to send it.
        </Empty>
      }
    >
      {deliveries.map((delivery) => (
        <tr key={delivery.id} className={styles.delivery}>
          <th scope="row">
            <Link to={`/runs/${delivery.runId}`}>{EVENTS[delivery.event]}</Link>
            <div className={lists.note}>
              <Time at={delivery.createdAt} />
            </div>
          </th>
          <td>
            <DeliveryStatus delivery={delivery} />
            {delivery.dueAt && delivery.attempts.length > 0 && (
              <div className={lists.note}>
                Next try <Time at={delivery.dueAt} />
              </div>
            )}
          </td>
          <td className={styles.attempts}>
            <Attempts delivery={delivery} />
          </td>
        </tr>
      ))}
    </ListTable>
  );
}

function Attempts({ delivery: { id, attempts } }: { delivery: Delivery }) {
  if (attempts.length === 0) return 'None yet';
  return (
    <details>
      <summary>{formatCount(attempts.length, 'attempt')}</summary>
      <ol>
        {attempts.map(({ at, durationMs, statusCode, error }) => (
          <li key={at}>
            <strong>
              <Visible>{error ?? `Answered ${String(statusCode)}`}</Visible>
            </strong>
            <div className={lists.note}>
              {formatDate(at)} · {formatDuration(durationMs)}
            </div>
          </li>
        ))}
      </ol>
      <p className={lists.note}>webhook-id: {id}</p>
    </details>
  );
}
