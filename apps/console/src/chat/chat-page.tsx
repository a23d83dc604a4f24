import { History, SquarePen, X } from 'lucide-react';
import { useState } from 'react';
import { useLocation, useParams, NavLink } from 'react-router';
import { graphql } from '../api/graphql';
import { useGrowingList } from '../api/use-growing-list';
import { useViewer } from '../shell/viewer';
import { Button, ButtonLink } from '../ui/button';
import { Loaded } from '../ui/states';
import { Time } from '../ui/time';
import { Visible } from '../ui/visible';
import styles from './chat.module.css';
import { Conversation } from './conversation';
import { NewChat } from './new-chat';

const LONGEST_OPENING = 100;

const ConversationsQuery = graphql(`
  query Conversations($mine: Boolean, $cursor: CursorKey) {
    viewer {
      organization {
        conversations(filter: { mine: $mine }, first: 30, after: $cursor) {
          edges {
            node {
              id
              title
              agentName
              createdAt
              runs(first: 1) {
                edges {
                  node {
                    message
                  }
                }
              }
            }
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    }
  }
`);

export function ChatPage() {
  const { conversationId } = useParams();
  const mayChat = useViewer().role !== 'VIEWER';
  // On a narrow screen the list covers the chat, until a link is followed.
  const { key: visit } = useLocation();
  const [listedAt, setListedAt] = useState<string>();
  const isListing = listedAt === visit;
  return (
    <div className={styles.chat} data-listing={isListing || undefined}>
      <div className={styles.tools}>
        <span className={styles.toggle}>
          <Button
            variant="ghost"
            aria-expanded={isListing}
            onClick={() => setListedAt(isListing ? undefined : visit)}
          >
            {isListing ? <X /> : <History />}
            Conversations
          </Button>
        </span>
        {mayChat && (
          <ButtonLink to="/chat">
            <SquarePen />
            New chat
          </ButtonLink>
        )}
      </div>
      <nav className={styles.list} aria-label="Conversations">
        <ConversationList mine={mayChat} />
      </nav>
      <div className={styles.pane}>
        {conversationId ? <Conversation key={conversationId} id={conversationId} /> : <NewChat />}
      </div>
    </div>
  );
}

function ConversationList({ mine }: { mine: boolean }) {
  const query = useGrowingList(
    ConversationsQuery,
    { mine: mine || null },
    {
      live: false,
      nextCursor({ viewer }) {
        const { hasNextPage, endCursor } = viewer.organization.conversations.pageInfo;
        return hasNextPage ? endCursor : null;
      },
    },
  );
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const edges = pages.flatMap(({ viewer }) => viewer.organization.conversations.edges);
        return (
          <>
            {edges.length === 0 && <p>No conversations yet.</p>}
            {edges.map(({ node }) => (
              <NavLink key={node.id} to={`/chat/${node.id}`}>
                <span className={styles.title}>
                  <Visible>{node.title ?? toPreview(node.runs.edges[0]?.node.message)}</Visible>
                </span>
                <small>
                  {node.agentName} · <Time at={node.createdAt} />
                </small>
              </NavLink>
            ))}
            {query.hasNextPage && (
              <Button
                variant="ghost"
                size="small"
                isBusy={query.isLoadingMore}
                onClick={query.loadMore}
              >
                Show older
              </Button>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function toPreview(message = ''): string {
  const line = message.replace(/\s+/g, ' ').trim();
  if (line.length <= LONGEST_OPENING) return line || 'Untitled';
  return `${line.slice(0, LONGEST_OPENING).replace(/\p{Cs}$/u, '')}…`;
}
