import { ArrowRight } from 'lucide-react';
import { useState } from 'react';
import { Field, Input, Select, Textarea } from '../ui/form';
import { Fields, Labelled, Value } from '../ui/value';
import { Visible } from '../ui/visible';
import {
  type ArgumentField,
  listArgumentFields,
  type InputField,
  listChanges,
  buildEditedArguments,
  getInitialText,
  type Typed,
  type Change,
} from './argument-fields';
import styles from './edit-form.module.css';
import type { OpenHold } from './hold';
import type { Voting } from './use-vote';
import { VoteForm } from './vote-form';

interface EditFormProps {
  hold: OpenHold;
  voting: Voting;
  onClose: () => void;
}

export function EditForm({ hold, voting, onClose }: EditFormProps) {
  const [typed, setTyped] = useState<Typed>(new Map());
  const fields = listArgumentFields(hold.parameters, hold.arguments);
  const { edited, problems } = buildEditedArguments(fields, typed);
  const changes = listChanges(hold.arguments, edited);
  const isReady = changes.length > 0 && problems.size === 0;

  function onType(id: string, text: string) {
    voting.forgetRefusal();
    setTyped(new Map(typed).set(id, text));
  }

  return (
    <VoteForm
      action="Approve with changes"
      vote={isReady ? { approved: true, arguments: edited } : undefined}
      voting={voting}
      onClose={onClose}
    >
      <Controls fields={fields} typed={typed} problems={problems} onType={onType} />
      <div className={styles.changes} role="group" aria-label="Your changes">
        <h3>Your changes</h3>
        {changes.length > 0 ? <Changes changes={changes} /> : <p>Nothing is changed yet.</p>}
        {hold.approvedBy.length > 0 && <p>A change voids the approvals so far.</p>}
      </div>
    </VoteForm>
  );
}

interface ControlsProps {
  fields: ArgumentField[];
  typed: Typed;
  problems: ReadonlyMap<string, string>;
  onType: (id: string, text: string) => void;
}

function Controls({ fields, ...form }: ControlsProps) {
  return fields.map((field) => {
    const { id, name, description, isRequired, kind } = field;
    const notes = [kind === 'json' && 'JSON', !isRequired && 'optional'].filter(Boolean).join(', ');
    const label = (
      <>
        <Visible isData>{name}</Visible>
        {notes && <span className={styles.note}> ({notes})</span>}
      </>
    );
    return field.kind === 'group' ? (
      <fieldset key={id} className={styles.group}>
        <legend>{label}</legend>
        <Controls fields={field.fields} {...form} />
      </fieldset>
    ) : (
      <Field
        key={id}
        label={label}
        hint={description && <Visible>{description}</Visible>}
        error={form.problems.get(id)}
      >
        {renderControl(field, form.typed.get(id) ?? getInitialText(field), (text) =>
          form.onType(id, text),
        )}
      </Field>
    );
  });
}

function renderControl(field: InputField, value: string, onType: (text: string) => void) {
  const control = {
    value,
    onChange: ({ target }: { target: { value: string } }) => onType(target.value),
  };
  switch (field.kind) {
    case 'number':
      return <Input {...control} inputMode="decimal" autoComplete="off" />;
    case 'choice':
      return (
        <Select {...control}>
          {(!field.isRequired || field.value === undefined) && <option value="">Not set</option>}
          {field.choices.map((choice, index) => (
            <option key={index} value={JSON.stringify(choice)}>
              {describeChoice(choice)}
            </option>
          ))}
        </Select>
      );
    // Text too gets a textarea, because an input would silently drop its line breaks.
    case 'text':
    case 'json':
      return (
        <Textarea
          {...control}
          isCode={field.kind === 'json'}
          rows={Math.min(value.split('\n').length, 10)}
        />
      );
  }
}

function describeChoice(choice: unknown): string {
  if (typeof choice === 'boolean') return choice ? 'Yes' : 'No';
  return typeof choice === 'string' ? choice : JSON.stringify(choice);
}

export function Changes({ changes }: { changes: Change[] }) {
  return (
    <Fields>
      {changes.map(({ path, before, after }) => (
        <Labelled key={JSON.stringify(path)} label={<Visible isData>{path.join(' › ')}</Visible>}>
          <div className={styles.change}>
            <del>{before === undefined ? <i>not set</i> : <Value value={before} depth={2} />}</del>
            <ArrowRight role="img" aria-hidden={false} aria-label="becomes" />
            <ins>{after === undefined ? <i>not set</i> : <Value value={after} depth={2} />}</ins>
          </div>
        </Labelled>
      ))}
    </Fields>
  );
}
