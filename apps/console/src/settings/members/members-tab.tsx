import { useState } from 'react';
import { graphql } from '../../api/graphql';
import { isAdmin, useViewer } from '../../shell/viewer';
import { Badge } from '../../ui/badge';
import { AddButton } from '../../ui/dialog';
import { Section } from '../../ui/page';
import { NextPage, Paged } from '../../ui/pager';
import { ListTable, RowButton } from '../../ui/table';
import { Time } from '../../ui/time';
import { Visible } from '../../ui/visible';
import styles from '../lists.module.css';
import { InvitationList } from './invitation-list';
import { EditMember, Invite, ListedMember, type Member, RemoveMember } from './member-dialogs';
import { StandingCell } from './standing';

export function MembersTab() {
  return (
    <div className={styles.sections}>
      <MemberList />
      {isAdmin(useViewer()) && <InvitationList />}
    </div>
  );
}

const Members = graphql(
  `
    query Members($after: CursorKey) {
      viewer {
        organization {
          page: members(first: 20, after: $after) {
            edges {
              node {
                ...ListedMember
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
  [ListedMember, NextPage],
);

function MemberList() {
  const viewer = useViewer();
  return (
    <Section
      title="Members"
      description={
        viewer.role === 'MEMBER'
          ? 'Your role shows you only your own membership.'
          : 'A role says what someone may do. Groups say which approvals are theirs.'
      }
      actions={isAdmin(viewer) && <AddButton label="Invite" dialog={Invite} />}
    >
      <Paged query={Members}>
        {(members) => (
          <ListTable label="Members" columns={['Email', 'Role', { wide: 'Joined' }]} hasActions>
            {members.map((member) => (
              <MemberRow key={member.user.id} member={member} />
            ))}
          </ListTable>
        )}
      </Paged>
    </Section>
  );
}

function MemberRow({ member }: { member: Member }) {
  const viewer = useViewer();
  const [open, setOpen] = useState<'Edit' | 'Remove'>();
  const close = () => setOpen(undefined);
  const { id, email } = member.user;
  const mayEdit = member.role === 'OWNER' ? viewer.role === 'OWNER' : isAdmin(viewer);
  return (
    <tr>
      <th scope="row" className={styles.name}>
        <Visible>{email}</Visible> {id === viewer.user.id && <Badge>You</Badge>}
      </th>
      <StandingCell {...member} />
      <td data-wide>
        <Time at={member.createdAt} />
      </td>
      <td>
        {mayEdit && (
          <div className={styles.buttons}>
            {(['Edit', 'Remove'] as const).map((action) => (
              <RowButton
                key={action}
                action={action}
                subject={email}
                onClick={() => setOpen(action)}
              />
            ))}
          </div>
        )}
        {open === 'Edit' && <EditMember member={member} onClose={close} />}
        {open === 'Remove' && <RemoveMember member={member} onClose={close} />}
      </td>
    </tr>
  );
}
