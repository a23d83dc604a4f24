import { useState } from 'react';
import { useNavigate } from 'react-router';
import { graphql } from '../../api/graphql';
import { useChange } from '../../api/use-graphql';
import { useVersionedChange } from '../../api/use-versioned-change';
import { useViewer } from '../../shell/viewer';
import { Confirm, FormDialog } from '../../ui/dialog';
import { Checkbox, Field, Input, Select, readFormText } from '../../ui/form';
import { ShownOnce } from '../shown-once';
import { EVENTS, FORMATS, type Webhook, type WebhookEvent } from './webhook';
import styles from './webhooks.module.css';

const Create = graphql(`
  mutation CreateWebhook($input: CreateWebhookInput!) {
    createWebhook(input: $input) {
      secret
    }
  }
`);

const Update = graphql(`
  mutation UpdateWebhook($input: UpdateWebhookInput!) {
    updateWebhook(input: $input) {
      __typename
    }
  }
`);

const Rotate = graphql(`
  mutation RotateWebhookSecret($input: RotateWebhookSecretInput!) {
    rotateWebhookSecret(input: $input) {
      secret
    }
  }
`);

const Delete = graphql(`
  mutation DeleteWebhook($input: DeleteWebhookInput!) {
    deleteWebhook(input: $input) {
      webhookId
    }
  }
`);

const SECRET = {
  label: 'Signing secret',
  description:
    'With it, your service can check that a request came from Holdpoint. Slack does not need it.',
};

interface DialogProps {
  webhook: Webhook;
  onClose: () => void;
}

export function NewWebhook({ onClose }: Pick<DialogProps, 'onClose'>) {
  const organizationId = useViewer().organization.id;
  const create = useChange(Create);
  if (create.data)
    return <ShownOnce {...SECRET} secret={create.data.createWebhook.secret} onClose={onClose} />;
  return (
    <FormDialog
      title="New webhook"
      description="Holdpoint posts each event that you choose to this address."
      action="Create webhook"
      change={create}
      onClose={onClose}
      onSubmit={(data) => create.mutate({ input: { organizationId, ...choicesIn(data) } })}
    >
      <WebhookFields />
    </FormDialog>
  );
}

export function EditWebhook({ webhook: latest, onClose }: DialogProps) {
  const [webhook] = useState(latest);
  const update = useVersionedChange(Update, webhook.version);

  function submit(data: FormData) {
    const { url, ...choices } = choicesIn(data);
    const input = { webhookId: webhook.id, url: url || null, ...choices };
    update.mutate({ input }, { onSuccess: onClose });
  }

  return (
    <FormDialog
      title="Edit webhook"
      description={webhook.origin}
      action="Save webhook"
      change={update}
      onClose={onClose}
      onSubmit={submit}
    >
      <WebhookFields webhook={webhook} />
    </FormDialog>
  );
}

export function RotateSecret({ webhook, onClose }: DialogProps) {
  const rotate = useVersionedChange(Rotate, webhook.version);
  if (rotate.data)
    return (
      <ShownOnce {...SECRET} secret={rotate.data.rotateWebhookSecret.secret} onClose={onClose} />
    );
  return (
    <Confirm
      title="Replace the signing secret?"
      description="The present one stops working at once. What your service refuses until it has the new one is tried again, for about a day."
      action="Replace secret"
      change={rotate}
      onConfirm={() => rotate.mutate({ input: { webhookId: webhook.id } })}
      onClose={onClose}
    />
  );
}

export function DeleteWebhook({ webhook, onClose }: DialogProps) {
  const change = useVersionedChange(Delete, webhook.version);
  const navigate = useNavigate();
  const onSuccess = () => void navigate('/settings/webhooks', { replace: true });
  return (
    <Confirm
      title="Delete this webhook?"
      description={`Nothing more is sent to ${webhook.origin}, not even what is waiting to be tried again.`}
      action="Delete webhook"
      change={change}
      onConfirm={() => change.mutate({ input: { webhookId: webhook.id } }, { onSuccess })}
      onClose={onClose}
    />
  );
}

function WebhookFields({ webhook }: { webhook?: Webhook }) {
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

function choicesIn(data: FormData) {
  return {
    url: readFormText(data, 'url'),
    format: readFormText(data, 'format') as Webhook['format'],
    events: data.getAll('events') as WebhookEvent[],
  };
}
