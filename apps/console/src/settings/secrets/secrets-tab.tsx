import { Plus } from 'lucide-react';
import { useState } from 'react';
import { graphql } from '../../api/graphql';
import { useGraphql } from '../../api/use-graphql';
import { isAdmin, useViewer } from '../../shell/viewer';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Section } from '../../ui/page';
import { Loaded } from '../../ui/states';
import { ListTable, RowButton } from '../../ui/table';
import { Time } from '../../ui/time';
import styles from '../lists.module.css';
import { DeleteSecret, type Secret, SecretForm, SecretFragment } from './secret-dialogs';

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
