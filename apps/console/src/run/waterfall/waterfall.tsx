import { memo, useState } from 'react';
import { Checkbox } from '../../ui/form';
import { formatDuration } from '../../ui/format';
import { Section } from '../../ui/page';
import { useClock } from '../../ui/time';
import type { Span } from '../use-run';
import styles from './waterfall.module.css';

type Bar = ReturnType<typeof toBars>[number];

/** Lays spans end to end, so that leaving some out closes their gaps. */
function toBars(spans: Span[], now: number) {
  // The length of all the bars before the next one.
  let offsetMs = 0;
  return spans.map(({ kind, step, startedAt, endedAt }) => {
    const ms = Math.max(0, (endedAt ? Date.parse(endedAt) : now) - Date.parse(startedAt));
    const bar = { kind, step, offsetMs, ms };
    offsetMs += ms;
    return bar;
  });
}

function getTotalLength(bars: Bar[]): number {
  return bars.reduce((sum, { ms }) => sum + ms, 0);
}

/** A longer run has several steps in each row. */
const MOST_ROWS = 12;

const KINDS = {
  QUEUE: 'In the queue',
  MODEL: 'Model',
  TOOLS: 'Tools',
  PEOPLE: 'Waiting for people',
  SUB_AGENTS: 'Sub-agents',
  STOPPED: 'Stopped',
} satisfies Record<Span['kind'], string>;

export const Waterfall = memo(function Waterfall({ spans }: { spans: Span[] }) {
  const [showsPauses, setShowsPauses] = useState(true);
  const now = useClock((time) => (spans.at(-1)?.endedAt ? 0 : time));
  const work = spans.filter(({ kind }) => kind !== 'PEOPLE' && kind !== 'STOPPED');
  const bars = toBars(showsPauses ? spans : work, now);
  const total = getTotalLength(bars) || 1;
  const stepsPerRow = Math.ceil(new Set(bars.map(({ step }) => step)).size / MOST_ROWS);
  const rows = Map.groupBy(bars, ({ step }) => Math.ceil(step / stepsPerRow));
  const kinds = Map.groupBy(toBars(spans, now), ({ kind }) => kind);
  return (
    <Section title="Where the time went">
      <ol className={styles.rows}>
        {[...rows].map(([row, own]) => (
          <Row key={row} bars={own} total={total} />
        ))}
      </ol>
      <dl className={styles.totals}>
        {[...kinds].map(([kind, own]) => (
          <div key={kind}>
            <dt>
              <span className={styles.bar} data-kind={kind} />
              {KINDS[kind]}
            </dt>
            <dd>{formatDuration(getTotalLength(own))}</dd>
          </div>
        ))}
      </dl>
      {work.length < spans.length && (
        <Checkbox checked={showsPauses} onChange={({ target }) => setShowsPauses(target.checked)}>
          Show pauses in the chart
        </Checkbox>
      )}
    </Section>
  );
});

function Row({ bars, total }: { bars: Bar[]; total: number }) {
  const [first, last] = [bars[0]?.step, bars.at(-1)?.step];
  const single = first === 0 ? 'Start' : `Step ${first}`;
  return (
    <li>
      <span>{first === last ? single : `Steps ${first}–${last}`}</span>
      <span className={styles.track} aria-hidden>
        {bars.map(({ kind, offsetMs, ms }, index) => (
          <span
            key={index}
            className={styles.bar}
            data-kind={kind}
            title={`${KINDS[kind]}: ${formatDuration(ms)}`}
            style={{ left: `${(100 * offsetMs) / total}%`, width: `${(100 * ms) / total}%` }}
          />
        ))}
      </span>
      <span>{formatDuration(getTotalLength(bars))}</span>
    </li>
  );
}
