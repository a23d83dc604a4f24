import { ArrowRight, Inbox } from 'lucide-react';
import { graphql } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';
import { useViewer } from '../shell/viewer';
import { ButtonLink } from '../ui/button';
import { Empty, Loaded } from '../ui/states';
import { Visible } from '../ui/visible';
import type { Scope } from './use-waiting';

const FirstSteps = graphql(`
  query FirstSteps {
    viewer {
      organization {
        agents {
          name
          suggestions
          viewerCanStart
        }
        agentRuns(first: 1) {
          edges {
            node {
              id
            }
          }
        }
      }
    }
  }
`);

const WHAT_COMES = 'When an agent needs a decision, it stops and asks here.';

export function EmptyInbox({ scope }: { scope: Scope }) {
  const onlyWatches = useViewer().role === 'VIEWER';
  const title = scope === 'mine' ? 'Nothing waits for you' : 'Nothing waits for anyone';
  const query = useGraphql(FirstSteps, {});
  if (onlyWatches)
    return (
      <Empty icon={Inbox} title={title}>
        {WHAT_COMES}
      </Empty>
    );
  return (
    <Loaded query={query}>
      {({
        viewer: {
          organization: { agents, agentRuns },
        },
      }) => {
        const isNew = agentRuns.edges.length === 0;
        const example = isNew
          ? agents.find((agent) => agent.viewerCanStart && agent.suggestions[0])
          : undefined;
        return (
          <Empty
            icon={Inbox}
            title={title}
            action={
              <ButtonLink
                to={example ? `/chat?agent=${encodeURIComponent(example.name)}` : '/chat'}
                variant={isNew ? 'primary' : 'secondary'}
              >
                {example ? 'Try it in the chat' : 'Chat with an agent'} <ArrowRight />
              </ButtonLink>
            }
          >
            {WHAT_COMES}
            {example && (
              <>
                {' '}
                To start, tell the {example.name} agent: “
                <Visible>{example.suggestions[0] ?? ''}</Visible>”.
              </>
            )}
          </Empty>
        );
      }}
    </Loaded>
  );
}
