import { Lock } from 'lucide-react';
import { useState } from 'react';
import { useSearchParams } from 'react-router';
import { graphql } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';
import { isAdmin, useViewer } from '../shell/viewer';
import { BackLink, Page } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { NamedAgent } from './named-agent';
import { PublishForm } from './publish-form';
import type { Agent } from './use-agents';

const UploadQuery = graphql(`
  query AgentUpload($id: ID!, $version: String) {
    node(id: $id) {
      __typename
      ... on Agent {
        upload(version: $version) {
          source
          files
        }
      }
    }
  }
`);

const STARTER = `name: support
description: Answers questions about invoices, and issues credit notes
prompt: You help customers with their invoices. Keep your answers short.

# Without "executor", the server's default backend is used.
# executor:
#   model: openai/gpt-5-mini

tools:
  credit:
    type: http
    url: https://billing.example.com/credit-notes
    description: Issue a credit note
    approval: required
    parameters:
      type: object
      properties:
        invoice: { type: string }
        cents: { type: integer, minimum: 1 }
      required: [invoice, cents]
`;

export function NewAgentPage() {
  return (
    <Page
      title="New agent"
      description="Its file, in YAML. It is checked as you type."
      back={<BackLink to="/agents">Agents</BackLink>}
    >
      {isAdmin(useViewer()) ? <PublishForm source={STARTER} files={{}} /> : <Locked />}
    </Page>
  );
}

export function EditAgentPage() {
  return (
    <NamedAgent keepsFirst>
      {(agent, path) => <Edit key={agent.id} agent={agent} path={path} />}
    </NamedAgent>
  );
}

function Edit({ agent, path }: { agent: Agent; path: string }) {
  const [search] = useSearchParams();
  // Named even when it is the current one, so that a cached earlier file is never offered for it.
  const version = search.get('version') ?? agent.version;
  const query = useGraphql(UploadQuery, { id: agent.id, version });
  const node = query.data?.node;
  const latest = node?.__typename === 'Agent' ? node.upload : null;
  // Kept, so that what was typed outlasts a deletion of the agent.
  const [upload, setUpload] = useState(latest);
  if (latest && !upload) setUpload(latest);
  return (
    <Page
      title={`Edit ${agent.name}`}
      description="Publishing makes a new version. Runs that have started keep theirs."
      back={<BackLink to={path}>{agent.name}</BackLink>}
    >
      <Loaded query={query}>
        {() =>
          upload ? (
            <PublishForm
              edited={agent}
              source={upload.source}
              files={upload.files as Record<string, string>}
            />
          ) : (
            <Locked />
          )
        }
      </Loaded>
    </Page>
  );
}

function Locked() {
  return (
    <Empty icon={Lock} title="You cannot change this here">
      Owners and admins publish agents. The server’s own agents change with their files.
    </Empty>
  );
}
