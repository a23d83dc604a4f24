import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import type { Conflict } from '../api/use-versioned-change';
import { Button } from './button';
import { ConflictNotice } from './conflict-notice';
import styles from './dialog.module.css';
import { ErrorNotice } from './states';

interface DialogProps {
  title: string;
  description: ReactNode;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, description, onClose, children }: DialogProps) {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        {/* Radix's own overlay adds a style element, which the content security policy refuses. */}
        <div className={styles.overlay}>
          <Radix.Content className={styles.dialog} onCloseAutoFocus={() => opener?.focus()}>
            <div className={styles.heading}>
              <Radix.Title>{title}</Radix.Title>
              <Radix.Description>{description}</Radix.Description>
            </div>
            {children}
            <div className={styles.close}>
              <Button variant="ghost" size="small" aria-label="Close" onClick={onClose}>
                <X />
              </Button>
            </div>
          </Radix.Content>
        </div>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function DialogActions({ children }: { children: ReactNode }) {
  return <div className={styles.actions}>{children}</div>;
}

interface ConfirmProps extends Omit<DialogProps, 'children'> {
  /** The words on the button that goes ahead. */
  action: string;
  change: { isPending: boolean; error: Error | null; conflict?: Conflict };
  onConfirm: () => void;
}

export function Confirm({ action, change, onConfirm, ...dialog }: ConfirmProps) {
  return (
    <Dialog {...dialog}>
      <ConflictNotice conflict={change.conflict} />
      <ErrorNotice error={change.error} />
      <DialogActions>
        <Button onClick={dialog.onClose}>Go back</Button>
        <Button variant="danger" isBusy={change.isPending} onClick={onConfirm}>
          {action}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
