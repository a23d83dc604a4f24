import { useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { NO_VERSION, useVersionedChange } from '../../api/use-versioned-change';
import { useViewer } from '../../shell/viewer';
import { Confirm, FormDialog } from '../../ui/dialog';
import { Field, Input, readFormText } from '../../ui/form';
import { formatDate } from '../../ui/format';
import { Visible } from '../../ui/visible';
import { ShownOnce } from '../shown-once';
import { StandingFields, readRoleAndGroups } from './standing';

export const ListedMember = graphql(`
  fragment ListedMember on Member {
    role
    groups
    version
    createdAt
    user {
      id
      email
    }
  }
`);

export type Member = ResultOf<typeof ListedMember>;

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
      { input: { ...key, ...readRoleAndGroups(data, member.groups) } },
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

const CreateInvitation = graphql(`
  mutation CreateInvitation($input: CreateInvitationInput!) {
    createInvitation(input: $input) {
      url
      invitation {
        expiresAt
      }
    }
  }
`);

export function Invite({ onClose }: { onClose: () => void }) {
  const organizationId = useViewer().organization.id;
  const create = useVersionedChange(CreateInvitation, NO_VERSION);

  if (create.data) {
    const { url, invitation } = create.data.createInvitation;
    return (
      <ShownOnce
        label="Invitation link"
        description={`Send it yourself, and only to that person: whoever opens it can join under their address. It works once, until ${formatDate(invitation.expiresAt)}.`}
        // This address is known to work, also on a server that was not told its public one.
        secret={`${location.origin}/invitation${new URL(url).hash}`}
        onClose={onClose}
      />
    );
  }

  const submit = (data: FormData) =>
    create.mutate({
      input: { organizationId, email: readFormText(data, 'email'), ...readRoleAndGroups(data) },
    });

  return (
    <FormDialog
      title="Invite someone"
      description="You get a link to send them."
      action="Create link"
      change={create}
      onClose={onClose}
      onSubmit={submit}
    >
      <Field label="Email">
        <Input name="email" type="email" required autoComplete="off" />
      </Field>
      <StandingFields role="MEMBER" groups={[]} />
    </FormDialog>
  );
}
