import { History, SquarePen, X } from 'lucide-react';
import { useState } from 'react';
import { useLocation, useParams } from 'react-router';
import { useViewer } from '../shell/viewer';
import { Button, ButtonLink } from '../ui/button';
import styles from './chat.module.css';
import { Conversation } from './conversation';
import { ConversationList } from './conversation-list';
import { NewChat } from './new-chat';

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
