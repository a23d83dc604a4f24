import { useEffect, useRef } from 'react';
import { NavLink, Outlet, useLocation } from 'react-router';
import { isAdmin, useViewer } from '../shell/viewer';
import { Page } from '../ui/page';
import styles from './settings-page.module.css';

const TABS: { to: string; label: string; isForAdmins?: boolean }[] = [
  { to: '/settings', label: 'Organization' },
  { to: '/settings/members', label: 'Members' },
  { to: '/settings/tokens', label: 'Tokens' },
  { to: '/settings/secrets', label: 'Secrets' },
  { to: '/settings/rules', label: 'Rules' },
  { to: '/settings/webhooks', label: 'Webhooks', isForAdmins: true },
];

export function SettingsPage() {
  const viewer = useViewer();
  const { pathname } = useLocation();
  const tabs = useRef<HTMLElement>(null);

  // A phone is too narrow for all the tabs.
  useEffect(() => {
    tabs.current
      ?.querySelector('[aria-current]')
      ?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [pathname]);

  return (
    <Page title="Settings">
      <nav ref={tabs} className={styles.tabs} aria-label="Settings">
        {TABS.filter(({ isForAdmins }) => !isForAdmins || isAdmin(viewer)).map(({ to, label }) => (
          <NavLink key={to} to={to} end={to === '/settings'}>
            {label}
          </NavLink>
        ))}
      </nav>
      <Outlet />
    </Page>
  );
}
