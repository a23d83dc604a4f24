import type { ComponentProps } from 'react';
import { Link } from 'react-router';
import styles from './button.module.css';

interface Look {
  variant?: 'primary' | 'secondary' | 'danger' | 'ghost';
  size?: 'small' | 'normal';
}

type ButtonProps = Look & Omit<ComponentProps<'button'>, 'className'> & { isBusy?: boolean };

/** While busy it ignores presses but keeps the focus, which `disabled` would drop. */
export function Button({ variant, size, isBusy = false, onClick, ...props }: ButtonProps) {
  return (
    <button
      type="button"
      {...getButtonClasses({ variant, size })}
      aria-disabled={isBusy || undefined}
      onClick={isBusy ? (event) => event.preventDefault() : onClick}
      {...props}
    />
  );
}

export function ButtonLink({ variant, size, ...props }: Look & ComponentProps<typeof Link>) {
  return <Link {...getButtonClasses({ variant, size })} {...props} />;
}

/** A shortcut's hint. Screen readers get it from `aria-keyshortcuts`. */
export function Key({ children }: { children: string }) {
  return (
    <kbd className={styles.key} aria-hidden>
      {children}
    </kbd>
  );
}

function getButtonClasses({ variant = 'secondary', size = 'normal' }: Look) {
  return { className: styles.button, 'data-variant': variant, 'data-size': size };
}
