import { graphql } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';
import { ButtonLink } from '../ui/button';
import { Select } from '../ui/form';
import { Actions } from '../ui/page';
import { RUN_STATUSES } from '../ui/run-status';
import { PERIODS, type RunFilters } from './run-filters';

const AgentNames = graphql(`
  query AgentNames {
    viewer {
      organization {
        agents {
          name
        }
      }
    }
  }
`);

export function FilterBar({ filters }: { filters: RunFilters }) {
  const { status, agent, period, set } = filters;
  const agents = useGraphql(AgentNames, {}).data?.viewer.organization.agents ?? [];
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
