import { Check, Copy } from 'lucide-react';
import { useRef, useState } from 'react';
import { Button } from './button';
import styles from './copy-field.module.css';
import { Input } from './form';

export function CopyField({ label, value }: { label: string; value: string }) {
  const input = useRef<HTMLInputElement>(null);
  const [isCopied, setCopied] = useState(false);

  async function copy() {
    try {
      await navigator.clipboard.writeText(value);
      setCopied(true);
    } catch {
      // A page served over plain HTTP has no clipboard.
      input.current?.select();
    }
  }

  return (
    <div className={styles.copy}>
      <Input ref={input} aria-label={label} value={value} readOnly />
      <Button onClick={() => void copy()}>
        {isCopied ? <Check /> : <Copy />}
        {isCopied ? 'Copied' : 'Copy'}
      </Button>
    </div>
  );
}
