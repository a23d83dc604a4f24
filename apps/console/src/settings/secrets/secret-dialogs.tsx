import { useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useChange } from '../../api/use-graphql';
import { useViewer } from '../../shell/viewer';
import { Confirm, Dialog } from '../../ui/dialog';
import { Field, Form, Input, textIn } from '../../ui/form';
import { FormEnding } from '../../ui/form-ending';
import { entriesOf } from '../entries';

export const SecretFragment = graphql(`
  fragment SecretSummary on Secret {
    name
    scope
    hosts
    updatedAt
  }
`);

const SetSecret = graphql(`
  mutation SetSecret($input: SetSecretInput!) {
    setSecret(input: $input) {
      name
    }
  }
`);

const Delete = graphql(`
  mutation DeleteSecret($input: DeleteSecretInput!) {
    deleteSecret(input: $input) {
      name
    }
  }
`);

export type Secret = ResultOf<typeof SecretFragment>;

const WITH_NO_HOST = {
  ORGANIZATION: 'With none, an agent may send it anywhere.',
  USER: "With none, your organization's agents send it nowhere.",
};

interface SecretFormProps {
  scope: Secret['scope'];
  /** The one to replace. */
  secret?: Secret;
  takenNames: string[];
  onClose: () => void;
}

export function SecretForm({ scope, secret, takenNames, onClose }: SecretFormProps) {
  const organizationId = useViewer().organization.id;
  const set = useChange(SetSecret);
  const [name, setName] = useState(secret?.name ?? '');
  // The API would replace it without a word, and the old value cannot be brought back.
  const isTaken = !secret && takenNames.includes(name.trim());

  function submit(data: FormData) {
    if (isTaken) return;
    const [value, hosts] = [textIn(data, 'value'), entriesOf(textIn(data, 'hosts'))];
    const input = { organizationId, scope, name: name.trim(), value, hosts };
    set.mutate({ input }, { onSuccess: onClose });
  }

  return (
    <Dialog
      title={secret ? `Replace ${secret.name}` : 'New secret'}
      description={
        secret
          ? 'The old value is lost. Changing the hosts takes the value too.'
          : 'Once it is saved, its value is never shown.'
      }
      onClose={onClose}
    >
      <Form onSubmit={submit}>
        {!secret && (
          <Field
            label="Name"
            hint="Letters, digits and underscores, such as SHOP_TOKEN."
            error={isTaken ? 'This name is taken. To change that secret, replace it.' : undefined}
          >
            <Input
              required
              autoComplete="off"
              spellCheck={false}
              value={name}
              onChange={({ target }) => setName(target.value)}
            />
          </Field>
        )}
        <Field label="Value">
          <Input name="value" type="password" required autoComplete="new-password" />
        </Field>
        <Field
          label="Hosts"
          hint={`Where it may be sent, with commas between. ${WITH_NO_HOST[scope]}`}
        >
          <Input
            name="hosts"
            placeholder="shop.example"
            spellCheck={false}
            defaultValue={secret?.hosts.join(', ')}
          />
        </Field>
        <FormEnding
          action={secret ? 'Replace secret' : 'Save secret'}
          change={set}
          onClose={onClose}
        />
      </Form>
    </Dialog>
  );
}

export function DeleteSecret({ secret, onClose }: { secret: Secret; onClose: () => void }) {
  const organizationId = useViewer().organization.id;
  const change = useChange(Delete);
  const input = { organizationId, scope: secret.scope, name: secret.name };
  return (
    <Confirm
      title={`Delete ${secret.name}?`}
      description="Its value is lost. A run whose tools need it is suspended until it is set again."
      action="Delete secret"
      change={change}
      onConfirm={() => change.mutate({ input }, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}
