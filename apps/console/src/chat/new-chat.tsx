import { ArrowRight, Bot, MessageSquare } from 'lucide-react';
import { useNavigate, useSearchParams } from 'react-router';
import { DEMO, StandIn } from '../agents/stand-in';
import { type Agent, useAgents } from '../agents/use-agents';
import { graphql } from '../api/graphql';
import { useChange } from '../api/use-graphql';
import { useIdempotencyKey } from '../api/use-idempotency-key';
import { useViewer } from '../shell/viewer';
import { Button, ButtonLink } from '../ui/button';
import { Select } from '../ui/form';
import { TabTitle } from '../ui/page';
import { Empty, Loaded, Notice } from '../ui/states';
import { Visible } from '../ui/visible';
import styles from './chat.module.css';
import { Composer } from './composer';

const StartChat = graphql(`
  mutation StartChat($input: StartAgentRunInput!) {
    startAgentRun(input: $input) {
      agentRun {
        conversationId
      }
    }
  }
`);

export function NewChat() {
  const agents = useAgents();
  const isViewer = useViewer().role === 'VIEWER';
  return (
    <>
      <TabTitle>Chat</TabTitle>
      {isViewer ? (
        <Empty icon={MessageSquare} title="Choose a conversation">
          As a viewer you can read them, but not start one.
        </Empty>
      ) : (
        <Loaded query={agents}>
          {({ viewer }) => <AgentChoice visible={viewer.organization.agents} />}
        </Loaded>
      )}
    </>
  );
}

function AgentChoice({ visible }: { visible: Agent[] }) {
  const agents = visible.filter(({ viewerCanStart }) => viewerCanStart);
  const [search, setSearch] = useSearchParams();
  const wanted = search.get('agent');
  const inviting = agents.find(({ suggestions }) => suggestions.length > 0);
  const agent = agents.find(({ name }) => name === wanted) ?? inviting ?? agents[0];
  if (!agent) {
    return (
      <Empty
        icon={Bot}
        title="No agent to chat with"
        action={<ButtonLink to="/agents">Go to Agents</ButtonLink>}
      >
        {visible.length > 0
          ? 'Those that you manage are for other groups than yours.'
          : 'An owner or admin can publish one.'}
      </Empty>
    );
  }
  return (
    <>
      <header className={styles.header}>
        <h1>New chat</h1>
        {agents.length > 1 && (
          <label>
            Agent
            <Select
              value={agent.name}
              onChange={({ target }) => setSearch({ agent: target.value }, { replace: true })}
            >
              {agents.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </label>
        )}
      </header>
      <Opening agent={agent} missing={wanted === agent.name ? null : wanted} />
    </>
  );
}

function Opening({ agent, missing }: { agent: Agent; missing: string | null }) {
  const organizationId = useViewer().organization.id;
  const start = useChange(StartChat);
  const keys = useIdempotencyKey();
  const navigate = useNavigate();
  const isBusy = start.isPending || start.isSuccess;

  function send(message: string) {
    const idempotencyKey = keys.keyFor(`${agent.name} ${message}`);
    start.mutate(
      { input: { organizationId, agentName: agent.name, message, idempotencyKey } },
      {
        onSuccess: ({ startAgentRun }) =>
          void navigate(`/chat/${startAgentRun.agentRun.conversationId}`),
      },
    );
  }

  return (
    <>
      <div className={styles.opening}>
        {missing && (
          <Notice tone="warning">
            You can start no agent named <Visible>{missing}</Visible>.
          </Notice>
        )}
        <span className={styles.avatar}>
          <Bot />
        </span>
        <h2>{agent.name}</h2>
        {agent.description && (
          <p>
            <Visible>{agent.description}</Visible>
          </p>
        )}
        {agent.defaultBackend === DEMO && <StandIn />}
        {agent.suggestions.length > 0 && (
          <div className={styles.suggestions} role="group" aria-label="Messages to start with">
            {agent.suggestions.map((suggestion, index) => (
              <Button key={index} isBusy={isBusy} onClick={() => send(suggestion)}>
                <Visible>{suggestion}</Visible>
                <ArrowRight />
              </Button>
            ))}
          </div>
        )}
      </div>
      <Composer agentName={agent.name} isBusy={isBusy} error={start.error} onSend={send} />
    </>
  );
}
