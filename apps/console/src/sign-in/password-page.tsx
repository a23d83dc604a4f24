import { useMutation } from '@tanstack/react-query';
import { requestJson } from '../api/request';
import { useViewer } from '../shell/viewer';
import { Button } from '../ui/button';
import { Field, Form, Input } from '../ui/form';
import { Actions, Card, Page } from '../ui/page';
import { ErrorNotice, Loaded, Notice } from '../ui/states';
import { NewPasswordField } from './new-password-field';
import { useSession } from './session';

export function PasswordPage() {
  return (
    <Page title="Password" description="Saving one signs your other browsers out." width="narrow">
      <Loaded query={useSession()}>
        {({ signedInBy }) =>
          signedInBy === 'link' || signedInBy === 'password' ? (
            <PasswordForm needsCurrent={signedInBy === 'password'} />
          ) : (
            <Notice>The way you are signed in needs no Holdpoint password.</Notice>
          )
        }
      </Loaded>
    </Page>
  );
}

function PasswordForm({ needsCurrent }: { needsCurrent: boolean }) {
  const { email } = useViewer().user;
  const save = useMutation({
    mutationFn: (data: FormData) => requestJson('/auth/password/set', Object.fromEntries(data)),
  });
  if (save.isSuccess) return <Notice tone="success">Your password is saved.</Notice>;
  return (
    <Card>
      <Form onSubmit={save.mutate}>
        <Field label="Email">
          <Input autoComplete="username" value={email} readOnly />
        </Field>
        {needsCurrent && (
          <Field label="Current password">
            <Input name="current" type="password" autoComplete="current-password" required />
          </Field>
        )}
        <NewPasswordField />
        <ErrorNotice error={save.error} />
        <Actions>
          <Button type="submit" variant="primary" isBusy={save.isPending}>
            Save password
          </Button>
        </Actions>
      </Form>
    </Card>
  );
}
