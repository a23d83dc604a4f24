import { type ReactNode, useEffect, useRef } from 'react';
import { Button, Key } from '../ui/button';
import { Form } from '../ui/form';
import { ErrorNotice } from '../ui/states';
import styles from './hold-card.module.css';
import type { Vote, Voting } from './use-vote';

interface VoteFormProps {
  action: string;
  variant?: 'primary' | 'danger';
  /** Undefined while there is nothing that could be sent. */
  vote: Vote | undefined;
  voting: Voting;
  onClose: () => void;
  children: ReactNode;
}

/** The second step of a choice, in the place of the card's buttons. */
export function VoteForm({
  action,
  variant = 'primary',
  vote,
  voting,
  onClose,
  children,
}: VoteFormProps) {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    form.current?.scrollIntoView({ block: 'nearest' });
    form.current?.querySelector<HTMLElement>('input, textarea, select, button')?.focus();
  }, []);

  return (
    <Form
      ref={form}
      onSubmit={() => vote && voting.cast(vote)}
      onKeyDown={({ key, ctrlKey, metaKey, repeat, currentTarget }) => {
        if (key === 'Escape') onClose();
        if (key === 'Enter' && (ctrlKey || metaKey) && !repeat) currentTarget.requestSubmit();
      }}
    >
      {children}
      <ErrorNotice error={voting.refusal} />
      <div className={styles.buttons}>
        <Button type="submit" variant={variant} isBusy={voting.isBusy || !vote}>
          {action}
        </Button>
        <Button variant="ghost" onClick={onClose}>
          Go back <Key>Esc</Key>
        </Button>
      </div>
    </Form>
  );
}
