import { Check, ChevronsUpDown } from 'lucide-react';
import { DropdownMenu as Menu } from 'radix-ui';
import { useState } from 'react';
import { Link } from 'react-router';
import { useSessionChange } from '../sign-in/session';
import { ErrorNotice } from '../ui/states';
import { Visible } from '../ui/visible';
import styles from './account-menu.module.css';
import logo from './logo.svg';
import { readSavedTheme, saveTheme, THEMES } from './theme';
import { useViewer } from './viewer';

const THEME_LABELS = { system: 'As the system', light: 'Light', dark: 'Dark' };

export function AccountMenu() {
  const { user, organization, role } = useViewer();
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className={styles.trigger}>
        <img src={logo} alt="" width={26} height={26} />
        <span className={styles.names}>
          <strong>{organization.name}</strong>
          <span>{user.email}</span>
        </span>
        <ChevronsUpDown />
      </Menu.Trigger>
      <Menu.Content className={styles.menu} align="start" sideOffset={4} collisionPadding={8}>
        <Menu.Label className={styles.label}>
          {user.email} · {role.toLowerCase()}
        </Menu.Label>
        <Menu.Separator className={styles.separator} />
        <Organizations />
        <Themes />
        <Menu.Separator className={styles.separator} />
        <SessionItems />
      </Menu.Content>
    </Menu.Root>
  );
}

function Themes() {
  const [chosen] = useState(readSavedTheme);
  return (
    <Menu.RadioGroup value={chosen} aria-label="Appearance">
      {THEMES.map((theme) => (
        <RadioItem key={theme} value={theme} onSelect={() => saveTheme(theme)}>
          {THEME_LABELS[theme]}
        </RadioItem>
      ))}
    </Menu.RadioGroup>
  );
}

function Organizations() {
  const { organization, organizations } = useViewer();
  const change = useSessionChange('switch', '/');
  if (organizations.length < 2) return null;
  return (
    <>
      <Menu.RadioGroup value={organization.id} aria-label="Organization">
        {organizations.map(({ id, name }) => (
          <RadioItem
            key={id}
            value={id}
            onSelect={keepMenuOpen(() => change.mutate({ organizationId: id }))}
          >
            <Visible>{name}</Visible>
          </RadioItem>
        ))}
      </Menu.RadioGroup>
      <ErrorNotice error={change.error} />
      <Menu.Separator className={styles.separator} />
    </>
  );
}

function SessionItems() {
  const signOut = useSessionChange('sign-out', '/sign-in');
  return (
    <>
      <Menu.Item className={styles.item} asChild>
        <Link to="/account">Password</Link>
      </Menu.Item>
      <Menu.Item className={styles.item} onSelect={keepMenuOpen(() => signOut.mutate({}))}>
        Sign out
      </Menu.Item>
      <ErrorNotice error={signOut.error} />
    </>
  );
}

function RadioItem({ children, ...props }: Menu.DropdownMenuRadioItemProps) {
  return (
    <Menu.RadioItem className={styles.item} {...props}>
      {children}
      <Menu.ItemIndicator asChild>
        <Check />
      </Menu.ItemIndicator>
    </Menu.RadioItem>
  );
}

/** A closed menu could not say that the request failed. */
function keepMenuOpen(act: () => void) {
  return (event: Event) => {
    event.preventDefault();
    act();
  };
}
