import { useState } from 'react';
import { Field, Input, Textarea } from '../ui/form';
import type { Choice, Confirmation } from './choices';
import type { Voting } from './use-vote';
import { VoteForm } from './vote-form';

interface ConfirmFormProps {
  choice: Choice & Confirmation;
  voting: Voting;
  onClose: () => void;
}

export function ConfirmForm({ choice, ...form }: ConfirmFormProps) {
  const { consequence, field, action, variant } = choice;
  const [text, setText] = useState('');
  const Control = field?.isLong ? Textarea : Input;
  const vote = field?.isRequired && !text.trim() ? undefined : choice.vote(text.trim());
  return (
    <VoteForm action={action} variant={variant} vote={vote} {...form}>
      {field ? (
        <Field
          label={field.isRequired ? field.label : `${field.label} (optional)`}
          hint={consequence}
        >
          <Control
            value={text}
            autoComplete="off"
            onChange={({ target }) => setText(target.value)}
          />
        </Field>
      ) : (
        <p role="status">{consequence}</p>
      )}
    </VoteForm>
  );
}
