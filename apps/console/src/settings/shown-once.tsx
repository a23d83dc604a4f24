import { Button } from '../ui/button';
import { CopyField } from '../ui/copy-field';
import { Dialog, DialogActions } from '../ui/dialog';
import { Notice } from '../ui/states';

interface ShownOnceProps {
  label: string;
  description: string;
  secret: string;
  onClose: () => void;
}

export function ShownOnce({ label, description, secret, onClose }: ShownOnceProps) {
  return (
    <Dialog title={`Copy the ${label.toLowerCase()}`} description={description} onClose={onClose}>
      <CopyField label={label} value={secret} />
      <Notice tone="warning">Keep it somewhere safe. It is never shown again.</Notice>
      <DialogActions>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}
