import { NavLink, Outlet } from 'react-router';
import { isAdmin, useViewer } from '../shell/viewer';
import { Page } from '../ui/page';
import styles from './settings-page.module.css';

const TABS: { to: string; label: string; isForAdmins?: boolean }[] = [
  { to: '/settings', label: 'Organization' },
  { to: '/settings/tokens', label: 'Tokens' },
  { to: '/settings/secrets', label: 'Secrets' },
  { to: '/settings/rules', label: 'Rules' },
  { to: '/settings/webhooks', label: 'Webhooks', isForAdmins: true },
];

export function SettingsPage() {
  const viewer = useViewer();
  return (
    <Page title="Settings">
      <nav className={styles.tabs} aria-label="Settings">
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
