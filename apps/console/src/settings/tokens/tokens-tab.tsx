import { KeyRound } from 'lucide-react';
import { useState } from 'react';
import { graphql } from '../../api/graphql';
import { useChange } from '../../api/use-graphql';
import { isAdmin, useViewer } from '../../shell/viewer';
import { Badge } from '../../ui/badge';
import { AddButton, Confirm, FormDialog } from '../../ui/dialog';
import { Field, Input, Select, readFormText } from '../../ui/form';
import { formatCount, formatDate } from '../../ui/format';
import { Section } from '../../ui/page';
import { NextPage, Paged, type PagedNode } from '../../ui/pager';
import { Empty } from '../../ui/states';
import { ListTable, RowButton } from '../../ui/table';
import { Time, useClock } from '../../ui/time';
import { Visible } from '../../ui/visible';
import styles from '../lists.module.css';
import { ShownOnce } from '../shown-once';

const Tokens = graphql(
  `
    query Tokens($after: CursorKey) {
      viewer {
        organization {
          page: tokens(first: 20, after: $after) {
            edges {
              node {
                id
                name
                createdAt
                expiresAt
                viewerCanRevoke
                user {
                  email
                }
              }
            }
            pageInfo {
              ...NextPage
            }
          }
        }
      }
    }
  `,
  [NextPage],
);

const Revoke = graphql(`
  mutation RevokeToken($input: RevokeTokenInput!) {
    revokeToken(input: $input) {
      tokenId
    }
  }
`);

type Token = PagedNode<typeof Tokens>;

export function TokensTab() {
  const [revoking, setRevoking] = useState<Token>();
  const whose = isAdmin(useViewer()) ? "These are everyone's." : 'These are your own.';
  return (
    <Section
      title="Tokens"
      description={`A token lets a program or the command line act as the member who made it. ${whose}`}
      actions={<AddButton label="New token" dialog={NewToken} />}
    >
      <Paged query={Tokens}>
        {(tokens) => <TokenTable tokens={tokens} onRevoke={setRevoking} />}
      </Paged>
      {revoking && <RevokeToken token={revoking} onClose={() => setRevoking(undefined)} />}
    </Section>
  );
}

function TokenTable({ tokens, onRevoke }: { tokens: Token[]; onRevoke: (token: Token) => void }) {
  return (
    <ListTable
      label="Tokens"
      columns={['Name', { wide: 'Created' }, 'Expires']}
      hasActions
      empty={
        <Empty icon={KeyRound} title="No tokens">
          Make one to use the API or the holdpoint command.
        </Empty>
      }
    >
      {tokens.map((token) => (
        <tr key={token.id}>
          <th scope="row">
            <Visible>{token.name}</Visible>
            <div className={styles.note}>{token.user.email}</div>
          </th>
          <td data-wide>
            <Time at={token.createdAt} />
          </td>
          <td>{token.expiresAt ? <Expiry at={token.expiresAt} /> : 'Never'}</td>
          <td>
            {token.viewerCanRevoke && (
              <div className={styles.buttons}>
                <RowButton action="Revoke" subject={token.name} onClick={() => onRevoke(token)} />
              </div>
            )}
          </td>
        </tr>
      ))}
    </ListTable>
  );
}

function Expiry({ at }: { at: string }) {
  return useClock((now) => Date.parse(at) <= now) ? <Badge>Expired</Badge> : <Time at={at} />;
}

function RevokeToken({ token, onClose }: { token: Token; onClose: () => void }) {
  const revoke = useChange(Revoke);
  return (
    <Confirm
      title={`Revoke “${token.name}”?`}
      description={`Whatever uses it can no longer act as ${token.user.email}. This cannot be undone.`}
      action="Revoke token"
      change={revoke}
      onConfirm={() => revoke.mutate({ input: { tokenId: token.id } }, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}

const DAY_SECONDS = 86_400;
const LIFETIME_DAYS = [1, 7, 30, 90, 365];

const CreateToken = graphql(`
  mutation CreateToken($input: CreateTokenInput!) {
    createToken(input: $input) {
      secret
      token {
        expiresAt
      }
    }
  }
`);

function NewToken({ onClose }: { onClose: () => void }) {
  const organizationId = useViewer().organization.id;
  const create = useChange(CreateToken);

  if (create.data) {
    const { secret, token } = create.data.createToken;
    const end = token.expiresAt ? `expires on ${formatDate(token.expiresAt)}` : 'never expires';
    const description = `Send it as a bearer token, or set it as HOLDPOINT_TOKEN. It ${end}.`;
    return <ShownOnce label="Token" description={description} secret={secret} onClose={onClose} />;
  }

  function submit(data: FormData) {
    const expiresInSeconds = Number(readFormText(data, 'days')) * DAY_SECONDS || null;
    create.mutate({
      input: { organizationId, name: readFormText(data, 'name'), expiresInSeconds },
    });
  }

  return (
    <FormDialog
      title="New token"
      description="It can do all that you can."
      action="Create token"
      change={create}
      onClose={onClose}
      onSubmit={submit}
    >
      <Field label="Name" hint="Say where it is used, so that you know what revoking it stops.">
        <Input name="name" required maxLength={100} autoComplete="off" />
      </Field>
      <Field label="Expires">
        <Select name="days" defaultValue={90}>
          {LIFETIME_DAYS.map((days) => (
            <option key={days} value={days}>
              In {formatCount(days, 'day')}
            </option>
          ))}
          <option value="">Never</option>
        </Select>
      </Field>
    </FormDialog>
  );
}
