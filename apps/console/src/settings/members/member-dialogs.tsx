import { useState } from 'react';
import { graphql } from '../../api/graphql';
import { useVersionedChange } from '../../api/use-versioned-change';
import { useViewer } from '../../shell/viewer';
import { Confirm, FormDialog } from '../../ui/dialog';
import { Visible } from '../../ui/visible';
import type { Member } from './member';
import { StandingFields, standingIn } from './standing';

const Update = graphql(`
  mutation UpdateMember($input: UpdateMemberInput!) {
    updateMember(input: $input) {
      __typename
    }
  }
`);

const Remove = graphql(`
  mutation RemoveMember($input: MemberInput!) {
    removeMember(input: $input) {
      userId
    }
  }
`);

interface Props {
  member: Member;
  onClose: () => void;
}

export function EditMember({ member: latest, onClose }: Props) {
  const [member] = useState(latest);
  const key = { organizationId: useViewer().organization.id, userId: member.user.id };
  const update = useVersionedChange(Update, member.version);
  const submit = (data: FormData) =>
    update.mutate(
      { input: { ...key, ...standingIn(data, member.groups) } },
      { onSuccess: onClose },
    );
  return (
    <FormDialog
      title="Edit member"
      description={<Visible>{member.user.email}</Visible>}
      action="Save"
      change={update}
      onClose={onClose}
      onSubmit={submit}
    >
      <StandingFields {...member} />
    </FormDialog>
  );
}

export function RemoveMember({ member, onClose }: Props) {
  const input = { organizationId: useViewer().organization.id, userId: member.user.id };
  const remove = useVersionedChange(Remove, member.version);
  return (
    <Confirm
      title="Remove this member?"
      description={
        <>
          <Visible>{member.user.email}</Visible> is signed out at once. Their tokens, secrets and
          the invitations they made go too. Their runs stay.
        </>
      }
      action="Remove member"
      change={remove}
      onConfirm={() => remove.mutate({ input }, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}
