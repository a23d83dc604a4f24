import type { Conflict } from '../api/use-versioned-change';
import { Button } from './button';
import { ConflictNotice } from './conflict-notice';
import { DialogActions } from './dialog';
import { ErrorNotice } from './states';

interface FormEndingProps {
  action: string;
  /** The words on the button that leaves. */
  leave?: string;
  change: { isPending: boolean; error: Error | null; conflict?: Conflict };
  onClose: () => void;
}

/** The refusal, if any, and the buttons of a form in a dialog. */
export function FormEnding({ action, leave = 'Cancel', change, onClose }: FormEndingProps) {
  return (
    <>
      <ConflictNotice conflict={change.conflict} />
      <ErrorNotice error={change.error} />
      <DialogActions>
        <Button onClick={onClose}>{leave}</Button>
        <Button type="submit" variant="primary" isBusy={change.isPending}>
          {action}
        </Button>
      </DialogActions>
    </>
  );
}
