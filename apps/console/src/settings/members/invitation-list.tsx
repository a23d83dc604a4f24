import { MailPlus } from 'lucide-react';
import { graphql } from '../../api/graphql';
import { useChange } from '../../api/use-graphql';
import { Badge } from '../../ui/badge';
import { Section } from '../../ui/page';
import { NextPage, Paged, type PagedNode } from '../../ui/pager';
import { Empty, ErrorNotice } from '../../ui/states';
import { ListTable, RowButton } from '../../ui/table';
import { Time, useClock } from '../../ui/time';
import { Visible } from '../../ui/visible';
import styles from '../lists.module.css';
import { StandingCell } from './standing';

const Invitations = graphql(
  `
    query Invitations($after: CursorKey) {
      viewer {
        organization {
          page: invitations(first: 20, after: $after) {
            edges {
              node {
                id
                email
                role
                groups
                expiresAt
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
  mutation RevokeInvitation($input: RevokeInvitationInput!) {
    revokeInvitation(input: $input) {
      invitationId
    }
  }
`);

type Invitation = PagedNode<typeof Invitations>;

export function InvitationList() {
  return (
    <Section title="Invitations" description="To replace a lost link, invite the address again.">
      <Paged query={Invitations}>
        {(invitations) => (
          <ListTable
            label="Invitations"
            columns={['Email', 'Role', { wide: 'Expires' }]}
            hasActions
            empty={<Empty icon={MailPlus} title="No open invitations" />}
          >
            {invitations.map((invitation) => (
              <InvitationRow key={invitation.id} {...invitation} />
            ))}
          </ListTable>
        )}
      </Paged>
    </Section>
  );
}

function InvitationRow({ id, email, expiresAt, ...standing }: Invitation) {
  const revoke = useChange(Revoke);
  const hasExpired = useClock((now) => Date.parse(expiresAt) <= now);
  return (
    <tr>
      <th scope="row" className={styles.name}>
        <Visible>{email}</Visible> {hasExpired && <Badge>Expired</Badge>}
        <ErrorNotice error={revoke.error} />
      </th>
      <StandingCell {...standing} />
      <td data-wide>
        <Time at={expiresAt} />
      </td>
      <td>
        <div className={styles.buttons}>
          <RowButton
            action="Revoke"
            subject={email}
            isBusy={revoke.isPending}
            onClick={() => revoke.mutate({ input: { invitationId: id } })}
          />
        </div>
      </td>
    </tr>
  );
}
