import { Check } from 'lucide-react';
import { DropdownMenu as Menu } from 'radix-ui';
import { Link } from 'react-router';
import { useSessionChange } from '../sign-in/session';
import { ErrorNotice } from '../ui/states';
import { Visible } from '../ui/visible';
import styles from './account-menu.module.css';
import { useViewer } from './viewer';

export function Organizations() {
  const { organization, organizations } = useViewer();
  const change = useSessionChange('switch', '/');
  if (organizations.length < 2) return null;
  return (
    <>
      <Menu.RadioGroup value={organization.id} aria-label="Organization">
        {organizations.map(({ id, name }) => (
          <Menu.RadioItem
            key={id}
            className={styles.item}
            value={id}
            onSelect={keepMenuOpen(() => change.mutate({ organizationId: id }))}
          >
            <Visible>{name}</Visible>
            <Menu.ItemIndicator asChild>
              <Check />
            </Menu.ItemIndicator>
          </Menu.RadioItem>
        ))}
      </Menu.RadioGroup>
      <ErrorNotice error={change.error} />
      <Menu.Separator className={styles.separator} />
    </>
  );
}

export function SessionItems() {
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

/** A closed menu could not say that the request failed. */
function keepMenuOpen(act: () => void) {
  return (event: Event) => {
    event.preventDefault();
    act();
  };
}
