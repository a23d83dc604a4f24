import { Activity, ChevronLeft, ChevronRight, SearchX } from 'lucide-react';
import { Link } from 'react-router';
import { graphql, type ResultOf } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';
import { useViewer } from '../shell/viewer';
import { ButtonLink } from '../ui/button';
import { formatCount, formatUsd } from '../ui/format';
import { Page } from '../ui/page';
import { RunStatusBadge } from '../ui/run-status';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/table';
import { Time } from '../ui/time';
import { Visible } from '../ui/visible';
import { Elapsed } from './elapsed';
import { FilterBar, useRunFilters } from './filter-bar';
import styles from './runs.module.css';

const Runs = graphql(`
  query Runs(
    $filter: AgentRunFilter
    $first: Int
    $after: CursorKey
    $last: Int
    $before: CursorKey
  ) {
    viewer {
      organization {
        agentRuns(filter: $filter, first: $first, after: $after, last: $last, before: $before) {
          edges {
            node {
              id
              agentName
              status
              message
              createdAt
              finishedAt
              erasedAt
              startedBy {
                email
              }
              usage {
                inputTokens
                outputTokens
                costUsd
              }
            }
          }
          pageInfo {
            hasNextPage
            hasPreviousPage
            startCursor
            endCursor
          }
        }
      }
    }
  }
`);

/** More than the column has room for, so its ellipsis marks the cut. */
const PREVIEW_CHARACTERS = 200;

type Run = ResultOf<typeof Runs>['viewer']['organization']['agentRuns']['edges'][number]['node'];

export function RunsPage() {
  const filters = useRunFilters();
  const query = useGraphql(Runs, filters.variables, { live: true, keepsPrevious: true });
  return (
    <Page title="Runs" actions={<FilterBar filters={filters} />}>
      <Loaded query={query}>
        {({ viewer }) => {
          const { edges, pageInfo } = viewer.organization.agentRuns;
          if (edges.length === 0) return <NoRuns isNarrowed={filters.isNarrowed} />;
          return (
            <>
              <RunsTable runs={edges.map(({ node }) => node)} />
              <nav className={styles.pages} aria-label="Pages">
                {pageInfo.hasPreviousPage && (
                  <ButtonLink to={filters.searchWith('before', pageInfo.startCursor)}>
                    <ChevronLeft />
                    Newer
                  </ButtonLink>
                )}
                {pageInfo.hasNextPage && (
                  <ButtonLink to={filters.searchWith('after', pageInfo.endCursor)}>
                    Older
                    <ChevronRight />
                  </ButtonLink>
                )}
              </nav>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function NoRuns({ isNarrowed }: { isNarrowed: boolean }) {
  const canStart = useViewer().role !== 'VIEWER';
  if (isNarrowed)
    return (
      <Empty icon={SearchX} title="No runs match">
        Change a filter, or reset them all.
      </Empty>
    );
  return (
    <Empty
      icon={Activity}
      title="No runs yet"
      action={
        canStart && (
          <ButtonLink to="/chat" variant="primary">
            Start a chat
          </ButtonLink>
        )
      }
    >
      Each message to an agent starts a run, which appears here at once.
    </Empty>
  );
}

function RunsTable({ runs }: { runs: Run[] }) {
  return (
    <Table label="Runs">
      <thead>
        <tr>
          <th>Run</th>
          <th>Status</th>
          <th data-wide data-number>
            Duration
          </th>
          <th data-wide data-number>
            Tokens
          </th>
          <th data-wide data-number>
            Cost
          </th>
          <th data-wide data-number>
            Started
          </th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <Row key={run.id} run={run} />
        ))}
      </tbody>
    </Table>
  );
}

function Row({ run }: { run: Run }) {
  const { inputTokens, outputTokens, costUsd } = run.usage;
  const preview = run.message
    .slice(0, PREVIEW_CHARACTERS)
    .replaceAll(/[\n\r\t]+/g, ' ')
    .trim();
  return (
    <tr className={styles.row}>
      <th scope="row" className={styles.run}>
        <Link to={`/runs/${run.id}`}>
          <Visible>{run.erasedAt ? 'Erased' : preview || 'No message'}</Visible>
        </Link>
        <p>
          {run.agentName} · <Visible>{run.startedBy.email}</Visible>
        </p>
      </th>
      <td>
        <RunStatusBadge status={run.status} />
      </td>
      <td data-wide data-number>
        <Elapsed run={run} />
      </td>
      <td data-wide data-number>
        {formatCount(inputTokens + outputTokens)}
      </td>
      <td data-wide data-number>
        {costUsd === null ? '–' : formatUsd(costUsd)}
      </td>
      <td data-wide data-number>
        <Time at={run.createdAt} />
      </td>
    </tr>
  );
}
