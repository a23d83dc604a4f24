import type { ChangeEvent } from 'react';
import { Button } from '../../ui/button';
import { Checkbox, Field, Input, Select, Textarea } from '../../ui/form';
import { Card } from '../../ui/page';
import type { RuleDraft } from './rule-draft';
import styles from './rules.module.css';

interface RuleFormProps {
  title: string;
  draft: RuleDraft;
  /** By the rule's keys. */
  errors?: Partial<Record<string, string>>;
  onChange: (draft: RuleDraft) => void;
  onRemove: () => void;
}

export function RuleForm({ title, draft, errors = {}, onChange, onRemove }: RuleFormProps) {
  const bind = (key: Exclude<keyof RuleDraft, 'key' | 'notRequester'>) => ({
    value: draft[key],
    onChange: ({ target }: ChangeEvent<{ value: string }>) =>
      onChange({ ...draft, [key]: target.value }),
  });
  const isForCalls = draft.on === 'tool_call';
  const example = isForCalls ? 'args.amount > 1000' : "input.contains('password')";
  return (
    <fieldset className={styles.group} aria-label={title}>
      <Card>
        <div className={styles.heading}>
          <h3>{title}</h3>
          <Button variant="ghost" size="small" onClick={onRemove}>
            Remove
          </Button>
        </div>
        <div className={styles.keys}>
          <Field label="Name" error={errors.name}>
            <Input {...bind('name')} />
          </Field>
          <Field label="Applies to" error={errors.on}>
            <Select {...bind('on')}>
              <option value="tool_call">Calls to tools</option>
              <option value="input">Messages to agents</option>
            </Select>
          </Field>
          {isForCalls && (
            <Field
              label="Tools"
              hint="With commas between. * matches anything."
              error={errors.tools}
            >
              <Input placeholder="Every tool" spellCheck={false} {...bind('tools')} />
            </Field>
          )}
        </div>
        <Field
          label="Condition"
          hint={
            <>
              In CEL, such as <code>{example}</code>. One that cannot be worked out counts as met.
            </>
          }
          error={errors.when}
        >
          <Textarea isCode rows={1} placeholder="Always" {...bind('when')} />
        </Field>
        <div className={styles.keys}>
          <Field label="Action" error={errors.action}>
            <Select {...bind('action')}>
              <option value="ask">Hold it for approval</option>
              <option value="deny">Deny it</option>
            </Select>
          </Field>
          {draft.action === 'ask' && (
            <>
              <Field
                label="Who can approve"
                hint="role:admin, group:NAME or user:EMAIL"
                error={errors.by}
              >
                <Input
                  placeholder="Owners, admins and whoever asked"
                  spellCheck={false}
                  {...bind('by')}
                />
              </Field>
              <Field label="Approvals needed" error={errors.quorum}>
                <Input type="number" min={1} {...bind('quorum')} />
              </Field>
              <Field label="Time to decide" hint="Such as 30m, 4h or 2d." error={errors.expires}>
                <Input placeholder="No limit" {...bind('expires')} />
              </Field>
              <Field label="When time runs out" error={errors.on_expiry}>
                <Select disabled={draft.expires.trim() === ''} {...bind('onExpiry')}>
                  <option value="deny">Deny it</option>
                  <option value="fail">Fail the run</option>
                </Select>
              </Field>
            </>
          )}
        </div>
        {draft.action === 'ask' && (
          <Checkbox
            checked={draft.notRequester}
            onChange={({ target }) => onChange({ ...draft, notRequester: target.checked })}
          >
            Whoever started the run cannot approve
          </Checkbox>
        )}
        <Field
          label="Reason"
          hint="Shown to the approver, or to the model after a denial. {{args.amount}} fills in an argument."
          error={errors.reason}
        >
          <Textarea rows={1} {...bind('reason')} />
        </Field>
      </Card>
    </fieldset>
  );
}
