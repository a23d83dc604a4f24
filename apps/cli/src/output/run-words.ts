import type { Run, RunStatus, RunSummary } from '@holdpoint/client';
import { styled, type Span, type Style } from './line';
import { count } from './quantities';

const STATUS_STYLES: Record<RunStatus, Style> = {
  PENDING: 'cyan',
  RUNNING: 'cyan',
  SUSPENDED: 'yellow',
  AWAITING_APPROVAL: 'yellow',
  COMPLETED: 'green',
  FAILED: 'red',
  CANCELLED: 'dim',
};

export function formatStatus({ status }: Pick<RunSummary, 'status'>): Span {
  return styled(STATUS_STYLES[status], status);
}

export function formatModel({ model }: RunSummary): string {
  return model === 'demo' ? 'demo (scripted stand-in)' : model;
}

export function formatUsage({ stepCount, usage }: Run): string {
  const cost = usage.costUsd ? [`$${usage.costUsd.toFixed(usage.costUsd < 0.001 ? 6 : 4)}`] : [];
  const tokens = count(usage.inputTokens + usage.outputTokens, 'token');
  return [count(stepCount, 'step'), tokens, ...cost].join(', ');
}
