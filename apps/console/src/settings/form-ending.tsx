import { Button } from '../ui/button';
import { DialogActions } from '../ui/dialog';
import { ErrorNotice } from '../ui/states';

interface FormEndingProps {
  action: string;
  change: { isPending: boolean; error: Error | null };
  onClose: () => void;
}

/** The refusal, if any, and the buttons of a form in a dialog. */
export function FormEnding({ action, change, onClose }: FormEndingProps) {
  return (
    <>
      <ErrorNotice error={change.error} />
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary" isBusy={change.isPending}>
          {action}
        </Button>
      </DialogActions>
    </>
  );
}
