import { MessageSquare, Pencil } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate, useSearchParams } from 'react-router';
import { graphql } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';
import { useVersionedChange } from '../api/use-versioned-change';
import { isAdmin, useViewer } from '../shell/viewer';
import { Badge } from '../ui/badge';
import { Button, ButtonLink } from '../ui/button';
import { Confirm } from '../ui/dialog';
import { BackLink, Page, Section } from '../ui/page';
import { Loaded, Notice } from '../ui/states';
import { Time } from '../ui/time';
import { Visible } from '../ui/visible';
import styles from './agents.module.css';
import { Definition, DefinitionFragment } from './definition';
import { NamedAgent } from './named-agent';
import type { Agent } from './use-agents';

const AgentQuery = graphql(
  `
    query Agent($id: ID!, $version: String) {
      node(id: $id) {
        __typename
        ... on Agent {
          versions {
            version
            publishedAt
          }
          definition(version: $version) {
            ...Definition
          }
        }
      }
    }
  `,
  [DefinitionFragment],
);

const DeleteAgent = graphql(`
  mutation DeleteAgent($input: DeleteAgentInput!) {
    deleteAgent(input: $input) {
      name
    }
  }
`);

export function AgentPage() {
  return (
    <NamedAgent>
      {(agent, path) => <AgentDetails key={agent.id} agent={agent} path={path} />}
    </NamedAgent>
  );
}

function AgentDetails({ agent, path }: { agent: Agent; path: string }) {
  const viewer = useViewer();
  const [search] = useSearchParams();
  const version = search.get('version') ?? agent.version;
  const isEarlier = version !== agent.version;
  const query = useGraphql(AgentQuery, { id: agent.id, version }, { keepsPrevious: true });
  const [isDeleting, setDeleting] = useState(false);
  return (
    <Page
      title={agent.name}
      description={agent.description && <Visible>{agent.description}</Visible>}
      back={<BackLink to="/agents">Agents</BackLink>}
      actions={
        <>
          {isAdmin(viewer) && agent.isPublished && (
            <>
              <Button variant="danger" onClick={() => setDeleting(true)}>
                Delete
              </Button>
              <ButtonLink to={{ pathname: `${path}/edit`, search: search.toString() }}>
                <Pencil />
                {isEarlier ? 'Edit from this version' : 'Edit'}
              </ButtonLink>
            </>
          )}
          {agent.viewerCanStart && (
            <ButtonLink to={`/chat?agent=${encodeURIComponent(agent.name)}`} variant="primary">
              <MessageSquare />
              Start a chat
            </ButtonLink>
          )}
        </>
      }
    >
      {isDeleting && <Delete agent={agent} onClose={() => setDeleting(false)} />}
      <Loaded query={query}>
        {({ node }) =>
          node?.__typename === 'Agent' && (
            <div className={styles.columns}>
              <div>
                {isAdmin(viewer) && !agent.viewerCanStart && (
                  <Notice>
                    You can manage this agent, but not start it. Its <code>access</code> leaves you
                    out, or the server has an agent of the same name.
                  </Notice>
                )}
                {isEarlier && (
                  <Notice tone="warning">
                    This is not the version that new runs use.{' '}
                    <Link to={path}>See the current one</Link>
                  </Notice>
                )}
                {node.definition ? (
                  <Definition
                    definition={node.definition}
                    defaultBackend={isEarlier ? null : agent.defaultBackend}
                  />
                ) : (
                  <Notice>
                    {viewer.role === 'MEMBER'
                      ? `Its prompt and rules are shown to owners, admins and viewers. Its tools: ${agent.toolNames.join(', ') || 'none'}.`
                      : 'This version cannot be shown.'}
                  </Notice>
                )}
              </div>
              <Section
                title="Versions"
                description={
                  agent.isPublished
                    ? 'A run keeps the one it began with.'
                    : "From the server's files."
                }
              >
                <ol className={styles.versions}>
                  {node.versions.map((each) => (
                    <li key={each.version}>
                      <Link
                        to={`${path}?version=${each.version}`}
                        aria-current={each.version === version || undefined}
                      >
                        <code>{each.version.slice(0, 8)}</code>
                        {each.version === agent.version && <Badge tone="success">Current</Badge>}
                        <Time at={each.publishedAt} />
                      </Link>
                    </li>
                  ))}
                </ol>
              </Section>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function Delete({ agent: { name, version }, onClose }: { agent: Agent; onClose: () => void }) {
  const organizationId = useViewer().organization.id;
  const change = useVersionedChange(DeleteAgent, version);
  const navigate = useNavigate();
  const onSuccess = () => void navigate('/agents');
  return (
    <Confirm
      title={`Delete ${name}?`}
      description="Nobody can start it any more, and its list of versions is lost. Runs that have started go on."
      action="Delete agent"
      change={change}
      onClose={onClose}
      onConfirm={() => change.mutate({ input: { organizationId, name } }, { onSuccess })}
    />
  );
}
