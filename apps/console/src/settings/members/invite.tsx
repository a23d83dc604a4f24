import { graphql } from '../../api/graphql';
import { NO_VERSION, useVersionedChange } from '../../api/use-versioned-change';
import { useViewer } from '../../shell/viewer';
import { FormDialog } from '../../ui/dialog';
import { Field, Input, textIn } from '../../ui/form';
import { formatDate } from '../../ui/format';
import { ShownOnce } from '../shown-once';
import { StandingFields, standingIn } from './standing';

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
    create.mutate({ input: { organizationId, email: textIn(data, 'email'), ...standingIn(data) } });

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
