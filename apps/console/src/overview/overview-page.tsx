import { ChartColumn } from 'lucide-react';
import { Link, useSearchParams } from 'react-router';
import { useGraphql } from '../api/use-graphql';
import { useViewer } from '../shell/viewer';
import { ButtonLink } from '../ui/button';
import { Select } from '../ui/form';
import { formatCount, formatDuration, formatUsd } from '../ui/format';
import { Card, Page } from '../ui/page';
import { Empty, Loaded, Notice } from '../ui/states';
import { Stat, Stats } from '../ui/stats';
import { DailyChart, type Series } from './daily-chart';
import { type Overview, OverviewQuery } from './overview-query';
import styles from './overview.module.css';

const PERIODS = [7, 30, 90];
const REFRESH_MS = 60_000;

const OUTCOMES: Series[] = [
  { key: 'completed', label: 'Completed', color: 'var(--chart-main)' },
  { key: 'unfinished', label: 'Unfinished', color: 'var(--chart-second)' },
  { key: 'cancelled', label: 'Cancelled', color: 'var(--chart-quiet)' },
  { key: 'failed', label: 'Failed', color: 'var(--chart-bad)' },
];
const COST: Series[] = [{ key: 'costUsd', label: 'Cost', color: 'var(--chart-main)' }];
const WAITS: Series[] = [
  { key: 'medianWaitMs', label: 'Median', color: 'var(--chart-main)' },
  { key: 'p95WaitMs', label: '95th percentile', color: 'var(--chart-second)' },
];

export function OverviewPage() {
  const { role, organization } = useViewer();
  const [search, setSearch] = useSearchParams();
  const days = PERIODS.find((period) => String(period) === search.get('days')) ?? 30;
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const query = useGraphql(
    OverviewQuery,
    { days, timeZone },
    { keepsPrevious: true, refetchInterval: REFRESH_MS },
  );

  return (
    <Page
      title="Overview"
      description={
        role === 'MEMBER'
          ? 'Your runs, and those that you were asked about.'
          : `All runs in ${organization.name}.`
      }
      actions={
        <Select
          aria-label="Period"
          value={days}
          onChange={({ target }) => setSearch({ days: target.value })}
        >
          {PERIODS.map((period) => (
            <option key={period} value={period}>
              Last {period} days
            </option>
          ))}
        </Select>
      }
    >
      <Loaded query={query}>{({ overview }) => <Report {...overview} />}</Loaded>
    </Page>
  );
}

function Report({ total, days, isPartial }: Overview) {
  if (total.runs === 0) {
    return (
      <Empty
        icon={ChartColumn}
        title="No runs in this period"
        action={<ButtonLink to="/agents">See the agents</ButtonLink>}
      >
        Once agents run, this shows how they fare, what they cost and how long they wait for people.
      </Empty>
    );
  }
  return (
    <>
      {isPartial && (
        <Notice tone="warning">
          Only the latest {formatCount(total.runs, 'run')} are counted, so earlier days fall short.
        </Notice>
      )}
      <Totals {...total} />
      <div className={styles.panels}>
        <DailyChart
          title="Runs"
          days={days}
          series={OUTCOMES}
          format={formatCount}
          shape="counts"
          empty="No runs."
        />
        <Failures failures={total.failures} />
        <DailyChart
          title={total.unpriced > 0 ? 'Cost of runs with a price' : 'Cost'}
          days={days}
          series={COST}
          format={formatUsd}
          shape="amounts"
          empty="Nothing was spent on models that have a price."
        />
        <DailyChart
          title="Time to approval"
          days={days}
          series={WAITS}
          format={formatDuration}
          shape="durations"
          empty="Nobody has decided anything in this period."
        />
      </div>
    </>
  );
}

function Totals(total: Overview['total']) {
  const { runs, failed, costUsd, unpriced, medianWaitMs, p95WaitMs } = total;
  const share = (failed / runs).toLocaleString('en', {
    style: 'percent',
    maximumFractionDigits: 1,
  });
  const atLeast = costUsd === 0 ? 'Unknown' : `At least ${formatUsd(costUsd)}`;
  return (
    <Stats>
      <Stat
        label="Runs"
        value={formatCount(runs)}
        note={`${formatCount(total.completed)} completed, ${formatCount(total.unfinished)} unfinished`}
      />
      <Stat label="Failed" value={formatCount(failed)} note={`${share} of runs`} />
      <Stat
        label="Cost"
        value={unpriced === 0 ? formatUsd(costUsd) : atLeast}
        note={
          unpriced > 0
            ? `${formatCount(unpriced, 'run')} had no price`
            : `${formatUsd(costUsd / runs)} a run`
        }
      />
      <Stat
        label="Median wait"
        value={medianWaitMs === null ? '–' : formatDuration(medianWaitMs)}
        note={
          p95WaitMs === null
            ? 'No decisions yet'
            : `${formatCount(total.decisions, 'decision')}, 95% within ${formatDuration(p95WaitMs)}`
        }
      />
    </Stats>
  );
}

function Failures({ failures }: Pick<Overview['total'], 'failures'>) {
  const [most] = failures;
  return (
    <Card>
      <div className={styles.heading}>
        <h2>Why runs failed</h2>
        {most && <Link to="/runs?status=FAILED">See failed runs</Link>}
      </div>
      {most ? (
        <table className={styles.failures} aria-label="Failures by cause">
          <tbody>
            {failures.map(({ code, count }) => (
              <tr key={code}>
                <th scope="row">
                  <code>{code}</code>
                </th>
                <td aria-hidden>
                  <div style={{ width: `${(100 * count) / most.count}%` }} />
                </td>
                <td>{formatCount(count)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      ) : (
        <p className={styles.nothing}>No run failed in this period.</p>
      )}
    </Card>
  );
}
