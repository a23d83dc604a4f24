import { Plus } from 'lucide-react';
import { useState } from 'react';
import { graphql } from '../../api/graphql';
import { useGraphql } from '../../api/use-graphql';
import { isAdmin, useViewer } from '../../shell/viewer';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Section } from '../../ui/page';
import { NextPage, Pager, usePages } from '../../ui/pager';
import { Loaded } from '../../ui/states';
import { ActionsHeading, Table } from '../../ui/table';
import { Time } from '../../ui/time';
import { Visible } from '../../ui/visible';
import styles from '../lists.module.css';
import { Invite } from './invite';
import { ListedMember, type Member } from './member';
import { EditMember, RemoveMember } from './member-dialogs';
import { StandingCell } from './standing';

const Members = graphql(
  `
    query Members($after: CursorKey) {
      viewer {
        organization {
          members(first: 20, after: $after) {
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

export function MemberList() {
  const viewer = useViewer();
  const pages = usePages();
  const query = useGraphql(Members, { after: pages.after }, { keepsPrevious: true });
  const [isInviting, setInviting] = useState(false);
  return (
    <Section
      title="Members"
      description={
        viewer.role === 'MEMBER'
          ? 'Your role shows you only your own membership.'
          : 'A role says what someone may do. Groups say which approvals are theirs.'
      }
      actions={
        isAdmin(viewer) && (
          <Button variant="primary" onClick={() => setInviting(true)}>
            <Plus /> Invite
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {({ viewer: { organization } }) => (
          <>
            <Table label="Members">
              <thead>
                <tr>
                  <th>Email</th>
                  <th>Role</th>
                  <th data-wide>Joined</th>
                  <ActionsHeading />
                </tr>
              </thead>
              <tbody>
                {organization.members.edges.map(({ node }) => (
                  <MemberRow key={node.user.id} member={node} />
                ))}
              </tbody>
            </Table>
            <Pager pages={pages} pageInfo={organization.members.pageInfo} />
          </>
        )}
      </Loaded>
      {isInviting && <Invite onClose={() => setInviting(false)} />}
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
              <Button
                key={action}
                variant="ghost"
                size="small"
                aria-label={`${action} ${email}`}
                onClick={() => setOpen(action)}
              >
                {action}
              </Button>
            ))}
          </div>
        )}
        {open === 'Edit' && <EditMember member={member} onClose={close} />}
        {open === 'Remove' && <RemoveMember member={member} onClose={close} />}
      </td>
    </tr>
  );
}
