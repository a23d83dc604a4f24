import { CircleAlert, Compass } from 'lucide-react';
import { useRouteError } from 'react-router';
import { Button, ButtonLink } from '../ui/button';
import { Empty } from '../ui/states';

export function RouteError() {
  const error = useRouteError();
  return <NotShown cause={error instanceof Error ? error.message : undefined} />;
}

export function ScreenUnavailable() {
  return (
    <NotShown cause="The server cannot be reached, or has been upgraded since this page was opened." />
  );
}

function NotShown({ cause }: { cause?: string }) {
  return (
    <Empty
      icon={CircleAlert}
      title="This screen could not be shown"
      action={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      {cause}
    </Empty>
  );
}

export function NoSuchPage() {
  return (
    <Empty
      icon={Compass}
      title="There is no such page"
      action={<ButtonLink to="/">Go to the inbox</ButtonLink>}
    />
  );
}
