import { Plus, X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ComponentType, type ReactNode, useState } from 'react';
import type { Conflict } from '../api/use-versioned-change';
import { Button } from './button';
import { ConflictNotice } from './conflict-notice';
import styles from './dialog.module.css';
import { Form } from './form';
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

interface ChangeDialogProps extends DialogProps {
  /** The words on the button that goes ahead. */
  action: string;
  change: { isPending: boolean; error: Error | null; conflict?: Conflict };
}

interface FormDialogProps extends ChangeDialogProps {
  /** The words on the button that leaves. */
  leave?: string;
  onSubmit: (data: FormData) => void;
}

/** A form's fields, followed by the refusal, if any, and the buttons. */
export function FormDialog(props: FormDialogProps) {
  const { action, leave = 'Cancel', change, onSubmit, children, ...dialog } = props;
  return (
    <Dialog {...dialog}>
      <Form onSubmit={onSubmit}>
        {children}
        <ConflictNotice conflict={change.conflict} />
        <ErrorNotice error={change.error} />
        <DialogActions>
          <Button onClick={dialog.onClose}>{leave}</Button>
          <Button type="submit" variant="primary" isBusy={change.isPending}>
            {action}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}

type ConfirmProps = Omit<ChangeDialogProps, 'children'> & { onConfirm: () => void };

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

/** A list's main button, which opens the dialog that adds to the list. */
export function AddButton(props: {
  label: string;
  dialog: ComponentType<{ onClose: () => void }>;
}) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="primary" onClick={() => setOpen(true)}>
        <Plus /> {props.label}
      </Button>
      {isOpen && <props.dialog onClose={() => setOpen(false)} />}
    </>
  );
}
