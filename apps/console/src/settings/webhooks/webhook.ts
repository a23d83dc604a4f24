import { graphql, type ResultOf } from '../../api/graphql';

export const WebhookFragment = graphql(`
  fragment WebhookSummary on Webhook {
    id
    origin
    format
    events
    createdAt
    version
  }
`);

export type Webhook = ResultOf<typeof WebhookFragment>;
export type WebhookEvent = Webhook['events'][number];

export const EVENTS: Record<WebhookEvent, string> = {
  APPROVAL_REQUESTED: 'Approval requested',
  APPROVAL_DECIDED: 'Approval decided',
  RUN_COMPLETED: 'Run completed',
  RUN_FAILED: 'Run failed',
  RUN_SUSPENDED: 'Run suspended',
};

export const FORMATS: Record<Webhook['format'], string> = {
  STANDARD: 'Signed JSON',
  SLACK: 'Slack message',
};

export function describeSubscription({ format, events }: Webhook): string {
  const isForAll = events.length === Object.keys(EVENTS).length;
  return `${FORMATS[format]} · ${isForAll ? 'All events' : events.map((event) => EVENTS[event]).join(', ')}`;
}
