import { ButtonLink } from '../ui/button';
import { ErrorNotice } from '../ui/states';
import { Panel } from './panel';

export function DeadLink({ error }: { error: Error }) {
  return (
    <Panel title="This link did not work">
      <ErrorNotice error={error} />
      <ButtonLink to="/sign-in">Go to sign-in</ButtonLink>
    </Panel>
  );
}
