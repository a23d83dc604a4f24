import { Activity, ChevronLeft, ChevronRight, SearchX } from 'lucide-react';
import { graphql } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';
import { useViewer } from '../shell/viewer';
import { ButtonLink } from '../ui/button';
import { Page } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { FilterBar } from './filter-bar';
import { useRunFilters } from './run-filters';
import styles from './runs.module.css';
import { RunRowFragment, RunsTable } from './runs-table';

const Runs = graphql(
  `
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
                ...RunRow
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
  `,
  [RunRowFragment],
);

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
