import { useState } from 'react';
import { Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from 'recharts';
import { Button } from '../ui/button';
import { Card } from '../ui/page';
import { Table } from '../ui/table';
import type { Day } from './overview-query';
import styles from './overview.module.css';

export interface Series {
  key: Exclude<keyof Day, 'date'>;
  label: string;
  color: string;
}

interface DailyProps {
  title: string;
  days: Day[];
  series: Series[];
  format: (value: number) => string;
  shape: 'counts' | 'amounts' | 'durations';
  /** What to say when no day has a value. */
  empty: string;
}

const AXIS = {
  axisLine: false,
  tickLine: false,
  tick: { fill: 'var(--text-faint)', fontSize: 12 },
};
const MINUTE = 60_000;
const DURATION_STEPS = [1 / 60, 1 / 12, 1 / 4, 1, 2, 5, 15, 30, 60, 120, 360, 1440, 10_080].map(
  (minutes) => minutes * MINUTE,
);

export function DailyChart(props: DailyProps) {
  const { title, series, empty } = props;
  const [isTable, setIsTable] = useState(false);
  const hasValues = getMaxValue(props) > 0;
  return (
    <Card>
      <div className={styles.heading}>
        <h2>{title}</h2>
        {hasValues && (
          <Button variant="ghost" size="small" onClick={() => setIsTable(!isTable)}>
            {isTable ? 'Show chart' : 'Show table'}
            <span className="visually-hidden">: {title}</span>
          </Button>
        )}
      </div>
      {!hasValues && <p className={styles.nothing}>{empty}</p>}
      {hasValues && (isTable ? <DailyTable {...props} /> : <Plot {...props} />)}
      {hasValues && !isTable && series.length > 1 && (
        <ul className={styles.legend}>
          {series.map(({ key, label, color }) => (
            <li key={key}>
              <i style={{ background: color }} />
              {label}
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

function Plot(props: DailyProps) {
  const { title, days, series, format, shape } = props;
  const ticks = shape === 'durations' ? computeDurationTicks(getMaxValue(props)) : undefined;
  return (
    <ComposedChart
      responsive
      className={styles.plot}
      data={days}
      aria-label={`${title} by day`}
      margin={{ top: 8, right: 8 }}
    >
      <CartesianGrid vertical={false} stroke="var(--line)" />
      <XAxis {...AXIS} dataKey="date" tickFormatter={formatDay} minTickGap={36} />
      <YAxis
        {...AXIS}
        width={56}
        niceTicks="snap125"
        allowDecimals={shape !== 'counts'}
        tickFormatter={(value: number) => (value === 0 ? '0' : format(value))}
        {...(ticks && { ticks, domain: [0, Math.max(...ticks)] })}
      />
      <Tooltip
        isAnimationActive={false}
        cursor={{ stroke: 'var(--line-strong)' }}
        content={({ label }) => (
          <Reading {...props} day={days.find(({ date }) => date === label)} />
        )}
      />
      {series.map(({ key, color }) =>
        shape === 'durations' ? (
          <Line
            key={key}
            dataKey={key}
            stroke={color}
            strokeWidth={2}
            dot={{ r: 1.5, fill: color }}
            isAnimationActive={false}
          />
        ) : (
          <Bar
            key={key}
            dataKey={key}
            stackId="day"
            fill={color}
            maxBarSize={28}
            isAnimationActive={false}
          />
        ),
      )}
    </ComposedChart>
  );
}

function Reading({ day, series, format }: DailyProps & { day: Day | undefined }) {
  if (!day) return null;
  return (
    <div className={styles.reading} role="status">
      <strong>{formatDay(day.date)}</strong>
      {series.map(({ key, label, color }) => (
        <p key={key}>
          <i style={{ background: color }} />
          {label}
          <span>{day[key] === null ? '–' : format(day[key])}</span>
        </p>
      ))}
    </div>
  );
}

function DailyTable({ title, days, series, format }: DailyProps) {
  return (
    <div className={styles.table}>
      <Table label={`${title} by day`}>
        <thead>
          <tr>
            <th>Day</th>
            {series.map(({ key, label }) => (
              <th key={key} data-number>
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {days.toReversed().map((day) => (
            <tr key={day.date}>
              <th scope="row">{formatDay(day.date)}</th>
              {series.map(({ key }) => (
                <td key={key} data-number>
                  {day[key] === null ? '–' : format(day[key])}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </Table>
    </div>
  );
}

function getMaxValue({ days, series }: DailyProps): number {
  return Math.max(...days.flatMap((day) => series.map(({ key }) => day[key] ?? 0)));
}

/** Round numbers of milliseconds are no round numbers of minutes. */
function computeDurationTicks(most: number): number[] {
  const step = DURATION_STEPS.find((size) => most <= 4 * size) ?? most / 4;
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}

function formatDay(date: string): string {
  return new Date(date).toLocaleDateString(undefined, {
    month: 'short',
    day: 'numeric',
    timeZone: 'UTC',
  });
}
