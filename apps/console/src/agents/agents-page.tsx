import { Bot, Plus } from 'lucide-react';
import { Link } from 'react-router';
import { PauseButton } from '../pauses/pause-button';
import { isAdmin, useViewer } from '../shell/viewer';
import { Badge } from '../ui/badge';
import { ButtonLink } from '../ui/button';
import { formatCount } from '../ui/format';
import { Page } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { Visible } from '../ui/visible';
import styles from './agents.module.css';
import { DEMO, StandIn } from './stand-in';
import { type Agent, toAgentPath, NEW_AGENT_PATH, useAgents } from './use-agents';

export function AgentsPage() {
  const mayPublish = isAdmin(useViewer());
  return (
    <Page
      title="Agents"
      description="What each one can do, and where it must stop for a person."
      actions={
        <>
          <PauseButton />
          {mayPublish && (
            <ButtonLink to={NEW_AGENT_PATH} variant="primary">
              <Plus />
              New agent
            </ButtonLink>
          )}
        </>
      }
    >
      <Loaded query={useAgents()}>
        {({ viewer: { organization } }) =>
          organization.agents.length === 0 ? (
            <Empty icon={Bot} title="No agents yet">
              {mayPublish
                ? 'Write one here, or give the server its files.'
                : 'An owner or admin can publish one.'}
            </Empty>
          ) : (
            <ul className={styles.cards}>
              {organization.agents.map((agent, at, agents) => (
                <AgentCard
                  key={agent.id}
                  agent={agent}
                  isHidden={agents[at - 1]?.name === agent.name}
                />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Page>
  );
}

/** @param isHidden By the server's agent of the same name, so that only its id leads to it. */
function AgentCard({ agent, isHidden }: { agent: Agent; isHidden: boolean }) {
  const isLeftOut = isAdmin(useViewer()) && !agent.viewerCanStart;
  return (
    <li>
      <h2>
        <span className={styles.avatar}>
          <Bot />
        </span>
        <Link to={toAgentPath(isHidden ? agent.id : agent.name)}>{agent.name}</Link>
      </h2>
      <p>{agent.description ? <Visible>{agent.description}</Visible> : 'No description'}</p>
      <div className={styles.badges}>
        <Badge tone={agent.isPublished ? 'accent' : 'neutral'}>
          {agent.isPublished ? 'Published here' : 'From the server'}
        </Badge>
        <Badge>{formatCount(agent.toolNames.length, 'tool')}</Badge>
        {isLeftOut && <Badge tone="warning">You cannot start it</Badge>}
        {agent.defaultBackend === DEMO && <StandIn />}
      </div>
    </li>
  );
}
