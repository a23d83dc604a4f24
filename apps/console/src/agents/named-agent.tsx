import { Bot } from 'lucide-react';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { ButtonLink } from '../ui/button';
import { Empty, Loaded } from '../ui/states';
import { type Agent, useAgents } from './use-agents';

/** Finds the agent that the address names. */
export function NamedAgent({ children }: { children: (agent: Agent) => ReactNode }) {
  const { name } = useParams();
  return (
    <Loaded query={useAgents()}>
      {({ viewer }) => {
        const agent = viewer.organization.agents.find((each) => each.name === name);
        if (agent) return children(agent);
        return (
          <Empty
            icon={Bot}
            title="There is no such agent"
            action={<ButtonLink to="/agents">See all agents</ButtonLink>}
          >
            It may have been deleted, or be for other groups than yours.
          </Empty>
        );
      }}
    </Loaded>
  );
}
