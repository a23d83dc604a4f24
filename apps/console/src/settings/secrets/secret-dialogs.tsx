import { graphql, type ResultOf } from '../../api/graphql';
import { NO_VERSION, useVersionedChange } from '../../api/use-versioned-change';
import { useViewer } from '../../shell/viewer';
import { Confirm, FormDialog } from '../../ui/dialog';
import { Field, Input, readFormText } from '../../ui/form';
import { splitCommaList } from '../entries';

export const SecretFragment = graphql(`
  fragment SecretSummary on Secret {
    name
    scope
    hosts
    updatedAt
    version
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
  onClose: () => void;
}

export function SecretForm({ scope, secret, onClose }: SecretFormProps) {
  const organizationId = useViewer().organization.id;
  const set = useVersionedChange(SetSecret, secret?.version ?? NO_VERSION);

  function submit(data: FormData) {
    const name = secret?.name ?? readFormText(data, 'name').trim();
    const [value, hosts] = [
      readFormText(data, 'value'),
      splitCommaList(readFormText(data, 'hosts')),
    ];
    const input = { organizationId, scope, name, value, hosts };
    set.mutate({ input }, { onSuccess: onClose });
  }

  return (
    <FormDialog
      title={secret ? `Replace ${secret.name}` : 'New secret'}
      description={
        secret
          ? 'The old value is lost. Changing the hosts takes the value too.'
          : 'Once it is saved, its value is never shown.'
      }
      action={secret ? 'Replace secret' : 'Save secret'}
      change={set}
      onClose={onClose}
      onSubmit={submit}
    >
      {!secret && (
        <Field label="Name" hint="Letters, digits and underscores, such as SHOP_TOKEN.">
          <Input name="name" required autoComplete="off" spellCheck={false} />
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
    </FormDialog>
  );
}

export function DeleteSecret({ secret, onClose }: { secret: Secret; onClose: () => void }) {
  const organizationId = useViewer().organization.id;
  const change = useVersionedChange(Delete, secret.version);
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
