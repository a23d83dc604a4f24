import { type Part, type Position, type RunEvent, toParts } from '@holdpoint/contract';
import type { Step } from '../use-run';

type Content = Part | ({ kind: 'step'; step: Step } & Position);
export type Item = Content & { key: string };

/** A row for each part of the transcript, under a heading for each step. */
export function toItems(events: readonly RunEvent[], steps: Step[]): Item[] {
  const headings = steps.flatMap((step): Item | [] => {
    // A restart is about what came before it, so it never opens a step.
    const first = events.slice(step.firstEvent - 1).find(({ type }) => type !== 'step_restarted');
    if (!first) return [];
    const { sequence, createdAt } = first;
    return { kind: 'step', step, sequence, createdAt, key: `step ${step.number}` };
  });
  const rows = toParts(events).flatMap((part): Item | [] => {
    // A held call is shown by its hold's rows, and gets its own once it starts.
    const position = part.kind === 'call' ? part.started : part;
    if (!position) return [];
    const { sequence, createdAt } = position;
    return { ...part, sequence, createdAt, key: `event ${sequence}` };
  });
  return [...headings, ...rows].sort((a, b) => a.sequence - b.sequence);
}
