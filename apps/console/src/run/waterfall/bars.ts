import type { Span } from '../use-run';

export interface Bar {
  kind: Span['kind'];
  step: number;
  /** The length of all the bars before it. */
  offsetMs: number;
  ms: number;
}

/** Lays spans end to end, so that leaving some out closes their gaps. */
export function barsOf(spans: Span[], now: number): Bar[] {
  let offsetMs = 0;
  return spans.map(({ kind, step, startedAt, endedAt }) => {
    const ms = Math.max(0, (endedAt ? Date.parse(endedAt) : now) - Date.parse(startedAt));
    const bar = { kind, step, offsetMs, ms };
    offsetMs += ms;
    return bar;
  });
}

export function lengthOf(bars: Bar[]): number {
  return bars.reduce((sum, { ms }) => sum + ms, 0);
}

export function groupBars<Key>(bars: Bar[], keyOf: (bar: Bar) => Key): [Key, Bar[]][] {
  const groups = new Map<Key, Bar[]>();
  for (const bar of bars) {
    const group = groups.get(keyOf(bar)) ?? [];
    group.push(bar);
    groups.set(keyOf(bar), group);
  }
  return [...groups];
}
