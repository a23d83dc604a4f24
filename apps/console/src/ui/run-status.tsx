import { Ban, Check, CirclePause, Clock, Hand, LoaderCircle, X } from 'lucide-react';
import type { graphql } from '../api/graphql';
import { Badge } from './badge';

export type RunStatus = ReturnType<typeof graphql.scalar<'AgentRunStatus'>>;

export const RUN_STATUSES = {
  PENDING: { label: 'Queued', tone: 'neutral', Icon: Clock },
  RUNNING: { label: 'Running', tone: 'accent', Icon: LoaderCircle },
  AWAITING_APPROVAL: { label: 'Needs approval', tone: 'warning', Icon: Hand },
  SUSPENDED: { label: 'Suspended', tone: 'warning', Icon: CirclePause },
  COMPLETED: { label: 'Completed', tone: 'success', Icon: Check },
  FAILED: { label: 'Failed', tone: 'danger', Icon: X },
  CANCELLED: { label: 'Cancelled', tone: 'neutral', Icon: Ban },
} as const satisfies Record<RunStatus, object>;

export function RunStatusBadge({ status }: { status: RunStatus }) {
  const { label, tone, Icon } = RUN_STATUSES[status];
  return (
    <Badge tone={tone}>
      <Icon />
      {label}
    </Badge>
  );
}
