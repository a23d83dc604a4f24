import { ArrowUp, Square } from 'lucide-react';
import { type KeyboardEvent, type MouseEvent, useRef, useState } from 'react';
import { Button } from '../ui/button';
import { ErrorNotice } from '../ui/states';
import styles from './composer.module.css';

interface ComposerProps {
  agentName: string;
  isBusy: boolean;
  error: Error | null;
  /** The text stays in the box until `onSent` is called, so a refusal loses nothing. */
  onSend: (message: string, onSent: () => void) => void;
  /** Given while an answer is under way. */
  onStop?: () => void;
}

export function Composer({ agentName, isBusy, error, onSend, onStop }: ComposerProps) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState('');
  const cannotSend = isBusy || text.trim() === '';

  function send() {
    if (cannotSend) return;
    onSend(text.trim(), () =>
      setText((now) => (now.startsWith(text) ? now.slice(text.length) : now)),
    );
  }

  function stop({ detail: clicks }: MouseEvent) {
    // A second click could reach the next turn, which starts as soon as this one has stopped.
    if (clicks < 2) onStop?.();
    // The button is about to go, and would take a keyboard's focus with it.
    if (clicks === 0) box.current?.focus();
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
          ref={box}
          aria-label="Message"
          placeholder={`Write to ${agentName}`}
          rows={1}
          // On a phone the keyboard would cover the conversation.
          autoFocus={matchMedia('(pointer: fine)').matches}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={sendOnEnter}
        />
        {onStop && (
          <Button onClick={stop}>
            <Square />
            Stop
          </Button>
        )}
        <Button variant="primary" isBusy={cannotSend} onClick={send}>
          <ArrowUp />
          Send
        </Button>
      </div>
    </div>
  );
}
