import { MessageSquare } from 'lucide-react';
import { useRef } from 'react';
import { Link } from 'react-router';
import { DEMO, StandIn } from '../agents/stand-in';
import { toAgentPath } from '../agents/use-agents';
import { hasCode } from '../api/api-error';
import { graphql, type ResultOf } from '../api/graphql';
import { CancelRun } from '../api/run-mutations';
import { useChange } from '../api/use-graphql';
import { useGrowingList } from '../api/use-growing-list';
import { useIdempotencyKey } from '../api/use-idempotency-key';
import { useViewer } from '../shell/viewer';
import { Button, ButtonLink } from '../ui/button';
import { TabTitle } from '../ui/page';
import { Empty, Loaded, Notice } from '../ui/states';
import styles from './chat.module.css';
import { Composer } from './composer';
import { Turn, type TurnRun, TurnFragment } from './turn';

const ConversationQuery = graphql(
  `
    query Conversation($id: ID!, $cursor: CursorKey) {
      node(id: $id) {
        __typename
        ... on Conversation {
          agentName
          startedBy {
            id
            email
          }
          runs(last: 15, before: $cursor) {
            edges {
              node {
                ...Turn
              }
            }
            pageInfo {
              hasPreviousPage
              startCursor
            }
          }
        }
      }
    }
  `,
  [TurnFragment],
);

const SendMessage = graphql(`
  mutation SendMessage($input: SendMessageInput!) {
    sendMessage(input: $input) {
      __typename
    }
  }
`);

function getConversation({ node }: ResultOf<typeof ConversationQuery>) {
  return node?.__typename === 'Conversation' ? node : undefined;
}

export function Conversation({ id }: { id: string }) {
  const { user, role } = useViewer();
  const scroller = useRef<HTMLDivElement>(null);
  const query = useGrowingList(
    ConversationQuery,
    { id },
    {
      live: (run) => run.conversationId === id,
      nextCursor(page) {
        const info = getConversation(page)?.runs.pageInfo;
        return info?.hasPreviousPage ? info.startCursor : null;
      },
    },
  );
  if (hasCode(query.error, 'INVALID')) return <NoSuchConversation />;
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const found = pages.flatMap((page) => getConversation(page) ?? []).reverse();
        if (!found[0]) return <NoSuchConversation />;
        const { agentName, startedBy } = found[0];
        const turns = found.flatMap(({ runs }) => runs.edges.map(({ node }) => node));
        return (
          <>
            <TabTitle>{`Chat with ${agentName}`}</TabTitle>
            <header className={styles.header}>
              <h1>
                <Link to={toAgentPath(agentName)}>{agentName}</Link>
              </h1>
              {turns.at(-1)?.backend === DEMO && <StandIn />}
            </header>
            <div ref={scroller} className={styles.scroller}>
              <div className={styles.turns}>
                {query.hasNextPage && (
                  <Button variant="ghost" isBusy={query.isLoadingMore} onClick={query.loadMore}>
                    Show earlier messages
                  </Button>
                )}
                {turns.map((run, index) => (
                  <Turn key={run.id} run={run} isLatest={index === turns.length - 1} />
                ))}
              </div>
            </div>
            {startedBy.id === user.id && role !== 'VIEWER' ? (
              <Reply
                id={id}
                agentName={agentName}
                turns={turns}
                onSent={() => scroller.current?.scrollTo({ top: 0 })}
              />
            ) : (
              <div className={styles.readOnly}>
                <Notice>
                  You can read this conversation, but not write in it. {startedBy.email} began it.
                </Notice>
              </div>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

interface ReplyProps {
  id: string;
  agentName: string;
  turns: TurnRun[];
  onSent: () => void;
}

function Reply({ id, agentName, turns, onSent }: ReplyProps) {
  const send = useChange(SendMessage);
  const stop = useChange(CancelRun);
  const keys = useIdempotencyKey();
  const current = turns.find(({ finishedAt }) => finishedAt === null);

  function reply(message: string, clearBox: () => void) {
    stop.reset();
    const input = { conversationId: id, message, idempotencyKey: keys.keyFor(message) };
    send.mutate(
      { input },
      {
        onSuccess() {
          keys.forget();
          clearBox();
          onSent();
        },
      },
    );
  }

  return (
    <Composer
      agentName={agentName}
      isBusy={send.isPending}
      error={stop.error ?? send.error}
      onSend={reply}
      onStop={current && (() => stop.mutate({ id: current.id }))}
    />
  );
}

function NoSuchConversation() {
  return (
    <Empty
      icon={MessageSquare}
      title="There is no such conversation"
      action={<ButtonLink to="/chat">Go to Chat</ButtonLink>}
    >
      The link may be wrong, or the conversation may not be yours to see.
    </Empty>
  );
}
