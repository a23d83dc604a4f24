import { Field, Input } from '../ui/form';

const MIN_LENGTH = 12;

export function NewPasswordField() {
  return (
    <Field label="New password" hint={`At least ${MIN_LENGTH} characters.`}>
      <Input
        name="password"
        type="password"
        autoComplete="new-password"
        minLength={MIN_LENGTH}
        required
      />
    </Field>
  );
}
