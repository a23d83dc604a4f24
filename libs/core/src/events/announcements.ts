import type { Entry, Started } from '../journal/entry';

export const WEBHOOK_EVENTS = [
  'APPROVAL_REQUESTED',
  'APPROVAL_DECIDED',
  'RUN_COMPLETED',
  'RUN_FAILED',
  'RUN_SUSPENDED',
] as const;
export type WebhookEvent = (typeof WEBHOOK_EVENTS)[number];

export interface Announcement {
  event: WebhookEvent;
  /** The entry's place in its checkpoint, from 0. */
  entry: number;
}

/** What webhooks tell of one checkpoint. Only the run that owns a hold tells of it, and so once. */
export function listAnnouncements(entries: Entry[], start: Started): Announcement[] {
  return entries.flatMap((entry, index) => {
    const event = toWebhookEvent(entry, start);
    return event ? { event, entry: index } : [];
  });
}

function toWebhookEvent(entry: Entry, { parent }: Started): WebhookEvent | undefined {
  if (entry.type === 'held') return 'APPROVAL_REQUESTED';
  if (entry.type === 'decided' || entry.type === 'expired' || entry.type === 'withdrawn')
    return 'APPROVAL_DECIDED';
  if (entry.type === 'suspended' && entry.suspension.reason !== 'CHILD_RUN') return 'RUN_SUSPENDED';
  // A child's ending is only a result for its parent's model to read.
  if (parent) return undefined;
  if (entry.type === 'completed') return 'RUN_COMPLETED';
  return entry.type === 'failed' ? 'RUN_FAILED' : undefined;
}
