import { Button } from './button';
import { DialogActions } from './dialog';
import { ErrorNotice } from './states';

interface FormEndingProps {
  action: string;
  /** The words on the button that leaves. */
  leave?: string;
  change: { isPending: boolean; error: Error | null };
  onClose: () => void;
}

/** The refusal, if any, and the buttons of a form in a dialog. */
export function FormEnding({ action, leave = 'Cancel', change, onClose }: FormEndingProps) {
  return (
    <>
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
