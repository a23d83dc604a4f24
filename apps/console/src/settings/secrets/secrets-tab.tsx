import { Plus } from 'lucide-react';
import { useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useGraphql } from '../../api/use-graphql';
import { NO_VERSION, useVersionedChange } from '../../api/use-versioned-change';
import { isAdmin, useViewer } from '../../shell/viewer';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Confirm, FormDialog } from '../../ui/dialog';
import { Field, Input, readFormText } from '../../ui/form';
import { Section } from '../../ui/page';
import { Loaded } from '../../ui/states';
import { ListTable, RowButton } from '../../ui/table';
import { Time } from '../../ui/time';
import { splitCommaList } from '../entries';
import styles from '../lists.module.css';

const SecretFragment = graphql(`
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

type Secret = ResultOf<typeof SecretFragment>;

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

function SecretForm({ scope, secret, onClose }: SecretFormProps) {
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

function DeleteSecret({ secret, onClose }: { secret: Secret; onClose: () => void }) {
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

const Secrets = graphql(
  `
    query Secrets {
      viewer {
        organization {
          secrets {
            ...SecretSummary
          }
        }
      }
    }
  `,
  [SecretFragment],
);

const SCOPES = {
  ORGANIZATION: {
    title: "The organization's secrets",
    description:
      "Keys for models and tools, used in everyone's runs. An agent names one as ${org.NAME}.",
    add: 'New secret',
    empty: 'The organization has no secrets yet.',
    noHost: <Badge tone="warning">Any host</Badge>,
  },
  USER: {
    title: 'Your own secrets',
    description: 'Used only in runs that you start. An agent names one as ${user.NAME}.',
    add: 'New personal secret',
    empty: 'You have no secrets yet.',
    noHost: <Badge>No host</Badge>,
  },
};

export function SecretsTab() {
  const scopes: Secret['scope'][] = isAdmin(useViewer()) ? ['ORGANIZATION', 'USER'] : ['USER'];
  return (
    <Loaded query={useGraphql(Secrets, {})}>
      {({ viewer }) => (
        <div className={styles.sections}>
          {scopes.map((scope) => (
            <SecretList
              key={scope}
              scope={scope}
              secrets={viewer.organization.secrets.filter((secret) => secret.scope === scope)}
            />
          ))}
        </div>
      )}
    </Loaded>
  );
}

function SecretList({ scope, secrets }: { scope: Secret['scope']; secrets: Secret[] }) {
  const { title, description, add, empty, noHost } = SCOPES[scope];
  const [editing, setEditing] = useState<{ secret?: Secret }>();
  const [deleting, setDeleting] = useState<Secret>();
  return (
    <Section
      title={title}
      description={description}
      actions={
        <Button onClick={() => setEditing({})}>
          <Plus /> {add}
        </Button>
      }
    >
      <ListTable
        label={title}
        columns={['Name', 'May be sent to', { wide: 'Last set' }]}
        hasActions
        empty={empty}
      >
        {secrets.map((secret) => (
          <tr key={secret.name}>
            <th scope="row" className={styles.name}>
              <code>{secret.name}</code>
            </th>
            <td className={styles.name}>{secret.hosts.join(', ') || noHost}</td>
            <td data-wide>
              <Time at={secret.updatedAt} />
            </td>
            <td>
              <div className={styles.buttons}>
                <RowButton
                  action="Replace"
                  subject={secret.name}
                  onClick={() => setEditing({ secret })}
                />
                <RowButton
                  action="Delete"
                  subject={secret.name}
                  onClick={() => setDeleting(secret)}
                />
              </div>
            </td>
          </tr>
        ))}
      </ListTable>
      {editing && (
        <SecretForm scope={scope} secret={editing.secret} onClose={() => setEditing(undefined)} />
      )}
      {deleting && <DeleteSecret secret={deleting} onClose={() => setDeleting(undefined)} />}
    </Section>
  );
}
