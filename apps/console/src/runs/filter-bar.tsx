import { useSearchParams } from 'react-router';
import { useAgents } from '../agents/use-agents';
import { ButtonLink } from '../ui/button';
import { Select } from '../ui/form';
import { Actions } from '../ui/page';
import { RUN_STATUSES, type RunStatus } from '../ui/run-status';
import { useClock } from '../ui/time';

const PAGE_SIZE = 25;
const MINUTE_MS = 60_000;

const PERIODS = [
  { name: '1h', label: 'Last hour', minutes: 60 },
  { name: '24h', label: 'Last 24 hours', minutes: 24 * 60 },
  { name: '7d', label: 'Last 7 days', minutes: 7 * 24 * 60 },
  { name: '30d', label: 'Last 30 days', minutes: 30 * 24 * 60 },
];

type RunFilters = ReturnType<typeof useRunFilters>;

/** The filters and the page live in the URL, so a link shows what its sender saw. */
export function useRunFilters() {
  const [params, setParams] = useSearchParams();
  const status = (Object.keys(RUN_STATUSES) as RunStatus[]).find(
    (each) => each === params.get('status'),
  );
  const agent = params.get('agent') ?? '';
  const period = PERIODS.find(({ name }) => name === params.get('within'));
  const since = useClock((now) =>
    period ? (Math.floor(now / MINUTE_MS) - period.minutes) * MINUTE_MS : 0,
  );
  const before = params.get('before');
  const after = params.get('after');

  /** The query string with this one value changed. Any change leaves the present page. */
  function searchWith(
    name: 'status' | 'agent' | 'within' | 'after' | 'before',
    value: string | null,
  ) {
    const next = new URLSearchParams(params);
    for (const stale of [name, 'after', 'before']) next.delete(stale);
    if (value) next.set(name, value);
    return `?${next.toString()}`;
  }

  return {
    status,
    agent,
    period,
    isNarrowed: [status, agent, period, before, after].some(Boolean),
    searchWith,
    set: (name: 'status' | 'agent' | 'within', value: string) => setParams(searchWith(name, value)),
    variables: {
      ...(before ? { before, last: PAGE_SIZE } : { after, first: PAGE_SIZE }),
      filter: {
        status: status && [status],
        agentName: agent || undefined,
        createdAfter: period && new Date(since).toISOString(),
      },
    },
  };
}

export function FilterBar({ filters }: { filters: RunFilters }) {
  const { status, agent, period, set } = filters;
  const agents = useAgents().data?.viewer.organization.agents ?? [];
  // A link can name an agent that has been deleted since.
  const names = new Set([...agents.map(({ name }) => name), agent].filter(Boolean));
  return (
    <Actions>
      <Select
        aria-label="Status"
        value={status ?? ''}
        onChange={({ target }) => set('status', target.value)}
      >
        <option value="">Any status</option>
        {Object.entries(RUN_STATUSES).map(([value, { label }]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </Select>
      <Select
        aria-label="Agent"
        value={agent}
        onChange={({ target }) => set('agent', target.value)}
      >
        <option value="">Any agent</option>
        {[...names].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
      <Select
        aria-label="Started"
        value={period?.name ?? ''}
        onChange={({ target }) => set('within', target.value)}
      >
        <option value="">Any time</option>
        {PERIODS.map(({ name, label }) => (
          <option key={name} value={name}>
            {label}
          </option>
        ))}
      </Select>
      {filters.isNarrowed && (
        <ButtonLink to="/runs" variant="ghost">
          Reset
        </ButtonLink>
      )}
    </Actions>
  );
}
