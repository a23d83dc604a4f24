import { Bot } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useParams } from 'react-router';
import { ButtonLink } from '../ui/button';
import { Empty, Loaded } from '../ui/states';
import { type Agent, toAgentPath, useAgents } from './use-agents';

interface NamedAgentProps {
  /** Goes on with the agent as it was first found, even if it is changed or deleted. */
  keepsFirst?: boolean;
  children: (agent: Agent, path: string) => ReactNode;
}

/** Finds the agent that the address names. */
export function NamedAgent({ keepsFirst = false, children }: NamedAgentProps) {
  const { name = '' } = useParams();
  const query = useAgents();
  const isNamed = (agent?: Agent) => agent?.name === name || agent?.id === name;
  const latest = query.data?.viewer.organization.agents.find(isNamed);
  const [first, setFirst] = useState<Agent>();
  if (keepsFirst && latest && !isNamed(first)) setFirst(latest);
  const agent = isNamed(first) ? first : latest;
  return (
    <Loaded query={query}>
      {() =>
        agent ? (
          children(agent, toAgentPath(name))
        ) : (
          <Empty
            icon={Bot}
            title="There is no such agent"
            action={<ButtonLink to="/agents">See all agents</ButtonLink>}
          >
            It may have been deleted, or be for other groups than yours.
          </Empty>
        )
      }
    </Loaded>
  );
}
