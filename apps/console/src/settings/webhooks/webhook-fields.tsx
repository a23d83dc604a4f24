import { Checkbox, Field, Input, Select, textIn } from '../../ui/form';
import { EVENTS, FORMATS, type Webhook, type WebhookEvent } from './webhook';
import styles from './webhooks.module.css';

export function WebhookFields({ webhook }: { webhook?: Webhook }) {
  const hint = webhook
    ? 'Leave it empty to keep the present one.'
    : 'Only its host is shown later, since the rest may be a credential.';
  return (
    <>
      <Field label="Address" hint={hint}>
        <Input
          name="url"
          type="url"
          required={!webhook}
          autoComplete="off"
          placeholder={`${webhook?.origin ?? 'https://example.com'}/…`}
        />
      </Field>
      <Field label="Format">
        <Select name="format" defaultValue={webhook?.format}>
          {Object.entries(FORMATS).map(([format, label]) => (
            <option key={format} value={format}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <fieldset className={styles.events}>
        <legend>Events</legend>
        {Object.entries(EVENTS).map(([event, label]) => (
          <Checkbox
            key={event}
            name="events"
            value={event}
            defaultChecked={webhook?.events.includes(event as WebhookEvent) ?? true}
          >
            {label}
          </Checkbox>
        ))}
      </fieldset>
    </>
  );
}

export function choicesIn(data: FormData) {
  return {
    url: textIn(data, 'url'),
    format: textIn(data, 'format') as Webhook['format'],
    events: data.getAll('events') as WebhookEvent[],
  };
}
