import { Link } from 'react-router';
import { graphql, type ResultOf } from '../api/graphql';
import { formatCount, formatUsd } from '../ui/format';
import { RunStatusBadge } from '../ui/run-status';
import { Table } from '../ui/table';
import { Time } from '../ui/time';
import { Visible } from '../ui/visible';
import { Elapsed } from './elapsed';
import styles from './runs.module.css';

/** More than the column has room for, so its ellipsis marks the cut. */
const PREVIEW_CHARACTERS = 200;

export const RunRowFragment = graphql(`
  fragment RunRow on AgentRun {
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
`);

type Run = ResultOf<typeof RunRowFragment>;

export function RunsTable({ runs }: { runs: Run[] }) {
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
