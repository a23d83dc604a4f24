import { Check, ChevronsUpDown } from 'lucide-react';
import { DropdownMenu as Menu } from 'radix-ui';
import { useState } from 'react';
import styles from './account-menu.module.css';
import logo from './logo.svg';
import { Organizations, SessionItems } from './session-items';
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
        <Menu.RadioItem
          key={theme}
          className={styles.item}
          value={theme}
          onSelect={() => saveTheme(theme)}
        >
          {THEME_LABELS[theme]}
          <Menu.ItemIndicator asChild>
            <Check />
          </Menu.ItemIndicator>
        </Menu.RadioItem>
      ))}
    </Menu.RadioGroup>
  );
}
