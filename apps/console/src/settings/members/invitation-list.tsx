import { MailPlus } from 'lucide-react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useChange, useGraphql } from '../../api/use-graphql';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Card, Section } from '../../ui/page';
import { NextPage, Pager, usePages } from '../../ui/pager';
import { Empty, ErrorNotice, Loaded } from '../../ui/states';
import { ActionsHeading, Table } from '../../ui/table';
import { Time, useClock } from '../../ui/time';
import { Visible } from '../../ui/visible';
import styles from '../lists.module.css';
import { StandingCell } from './standing';

const ListedInvitation = graphql(`
  fragment ListedInvitation on Invitation {
    id
    email
    role
    groups
    expiresAt
  }
`);

const Invitations = graphql(
  `
    query Invitations($after: CursorKey) {
      viewer {
        organization {
          invitations(first: 20, after: $after) {
            edges {
              node {
                ...ListedInvitation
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
  [ListedInvitation, NextPage],
);

const Revoke = graphql(`
  mutation RevokeInvitation($input: RevokeInvitationInput!) {
    revokeInvitation(input: $input) {
      invitationId
    }
  }
`);

type Invitation = ResultOf<typeof ListedInvitation>;

export function InvitationList() {
  const pages = usePages();
  const query = useGraphql(Invitations, { after: pages.after }, { keepsPrevious: true });
  return (
    <Section title="Invitations" description="To replace a lost link, invite the address again.">
      <Loaded query={query}>
        {({ viewer }) => {
          const { edges, pageInfo } = viewer.organization.invitations;
          return (
            <>
              <InvitationTable invitations={edges.map(({ node }) => node)} />
              <Pager pages={pages} pageInfo={pageInfo} />
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}

function InvitationTable({ invitations }: { invitations: Invitation[] }) {
  if (invitations.length === 0) {
    return (
      <Card>
        <Empty icon={MailPlus} title="No open invitations" />
      </Card>
    );
  }
  return (
    <Table label="Invitations">
      <thead>
        <tr>
          <th>Email</th>
          <th>Role</th>
          <th data-wide>Expires</th>
          <ActionsHeading />
        </tr>
      </thead>
      <tbody>
        {invitations.map((invitation) => (
          <InvitationRow key={invitation.id} {...invitation} />
        ))}
      </tbody>
    </Table>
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
          <Button
            variant="ghost"
            size="small"
            aria-label={`Revoke ${email}`}
            isBusy={revoke.isPending}
            onClick={() => revoke.mutate({ input: { invitationId: id } })}
          >
            Revoke
          </Button>
        </div>
      </td>
    </tr>
  );
}
