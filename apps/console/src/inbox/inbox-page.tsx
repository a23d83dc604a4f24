import { useSearchParams } from 'react-router';
import { useViewer } from '../shell/viewer';
import { ButtonLink } from '../ui/button';
import { Page } from '../ui/page';
import { Loaded } from '../ui/states';
import { Queue } from './queue';
import { type Scope, useWaiting } from './use-waiting';

const SCOPES = [
  ['mine', 'For me'],
  ['all', 'For anyone'],
] as const;

export function InboxPage() {
  const [search] = useSearchParams();
  const onlyWatches = useViewer().role === 'VIEWER';
  const scope = onlyWatches || search.get('for') === 'all' ? 'all' : 'mine';
  return (
    <Page title="Inbox" actions={!onlyWatches && <Scopes current={scope} />}>
      <Waiting key={scope} scope={scope} />
    </Page>
  );
}

function Scopes({ current }: { current: Scope }) {
  return SCOPES.map(([scope, label]) => (
    <ButtonLink
      key={scope}
      to={scope === 'mine' ? '/' : `/?for=${scope}`}
      size="small"
      variant={scope === current ? 'secondary' : 'ghost'}
      aria-current={scope === current}
    >
      {label}
    </ButtonLink>
  ));
}

function Waiting({ scope }: { scope: Scope }) {
  return (
    <Loaded query={useWaiting(scope)}>{(waiting) => <Queue {...waiting} scope={scope} />}</Loaded>
  );
}
