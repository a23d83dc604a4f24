import { ArrowUp } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { Button } from '../ui/button';
import { ErrorNotice } from '../ui/states';
import styles from './composer.module.css';

interface ComposerProps {
  agentName: string;
  isBusy: boolean;
  error: Error | null;
  /** The text stays in the box until `onSent` is called, so a refusal loses nothing. */
  onSend: (message: string, onSent: () => void) => void;
  /** Further buttons. */
  children?: ReactNode;
}

export function Composer({ agentName, isBusy, error, onSend, children }: ComposerProps) {
  const [text, setText] = useState('');
  const cannotSend = isBusy || text.trim() === '';

  function send() {
    if (cannotSend) return;
    onSend(text.trim(), () =>
      setText((now) => (now.startsWith(text) ? now.slice(text.length) : now)),
    );
  }

  function sendOnEnter(event: KeyboardEvent) {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    send();
  }

  return (
    <div className={styles.composer}>
      <ErrorNotice error={error} />
      <div className={styles.box}>
        <textarea
          aria-label="Message"
          placeholder={`Write to ${agentName}`}
          rows={1}
          // On a phone the keyboard would cover the conversation.
          autoFocus={matchMedia('(pointer: fine)').matches}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={sendOnEnter}
        />
        {children}
        <Button variant="primary" isBusy={cannotSend} onClick={send}>
          <ArrowUp />
          Send
        </Button>
      </div>
    </div>
  );
}
