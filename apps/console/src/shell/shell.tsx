import { WifiOff } from 'lucide-react';
import { useLayoutEffect, useRef } from 'react';
import { Outlet, useLocation } from 'react-router';
import { useRunChanges } from '../api/run-changes';
import { useIsReconnecting } from '../api/socket';
import { useGraphql } from '../api/use-graphql';
import { useWaitingCount } from '../inbox/use-waiting';
import { PauseBanner } from '../pauses/pause-banner';
import { TitleCount } from '../ui/page';
import { Loaded } from '../ui/states';
import { AccountMenu } from './account-menu';
import { Navigation } from './navigation';
import styles from './shell.module.css';
import { useViewer, ViewerContext, ViewerQuery } from './viewer';

export function Shell() {
  return (
    <Loaded query={useGraphql(ViewerQuery, {})}>
      {({ viewer }) => (
        <ViewerContext value={viewer}>
          <Frame />
        </ViewerContext>
      )}
    </Loaded>
  );
}

function Frame() {
  useRunChanges(useViewer().organization.id);
  const waiting = useWaitingCount();
  const isReconnecting = useIsReconnecting();
  const main = useStartAtTop();
  return (
    <div className={styles.shell}>
      <a className={styles.skip} href="#main">
        Skip to the content
      </a>
      <header className={styles.side}>
        <AccountMenu />
        <Navigation waiting={waiting} />
      </header>
      <div className={styles.content}>
        <PauseBanner />
        <main ref={main} id="main" className={styles.main}>
          <TitleCount value={waiting}>
            <Outlet />
          </TitleCount>
        </main>
      </div>
      <div role="status">
        {isReconnecting && (
          <div className={styles.reconnecting}>
            <WifiOff /> Reconnecting. What you see may be out of date.
          </div>
        )}
      </div>
    </div>
  );
}

/** For an element that scrolls and outlives a navigation, and so would keep the last page's position. */
function useStartAtTop() {
  const scroller = useRef<HTMLElement>(null);
  const { pathname, search } = useLocation();
  useLayoutEffect(() => {
    scroller.current?.scrollTo(0, 0);
  }, [pathname, search]);
  return scroller;
}
