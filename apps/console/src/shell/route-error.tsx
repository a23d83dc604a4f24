import { CircleAlert, Compass } from 'lucide-react';
import { useRouteError } from 'react-router';
import { Button, ButtonLink } from '../ui/button';
import { Empty } from '../ui/states';

/** Most often the server was upgraded or is away, and a screen's code could not be fetched. */
export function RouteError() {
  const error = useRouteError();
  return (
    <Empty
      icon={CircleAlert}
      title="This screen could not be shown"
      action={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      {error instanceof Error && error.message}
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
