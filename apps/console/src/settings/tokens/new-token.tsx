import { graphql } from '../../api/graphql';
import { useChange } from '../../api/use-graphql';
import { useViewer } from '../../shell/viewer';
import { FormDialog } from '../../ui/dialog';
import { Field, Input, Select, textIn } from '../../ui/form';
import { formatCount, formatDate } from '../../ui/format';
import { ShownOnce } from '../shown-once';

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

export function NewToken({ onClose }: { onClose: () => void }) {
  const organizationId = useViewer().organization.id;
  const create = useChange(CreateToken);

  if (create.data) {
    const { secret, token } = create.data.createToken;
    const end = token.expiresAt ? `expires on ${formatDate(token.expiresAt)}` : 'never expires';
    const description = `Send it as a bearer token, or set it as HOLDPOINT_TOKEN. It ${end}.`;
    return <ShownOnce label="Token" description={description} secret={secret} onClose={onClose} />;
  }

  function submit(data: FormData) {
    const expiresInSeconds = Number(textIn(data, 'days')) * DAY_SECONDS || null;
    create.mutate({ input: { organizationId, name: textIn(data, 'name'), expiresInSeconds } });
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
