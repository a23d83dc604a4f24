import { type Ref, useImperativeHandle, useRef } from 'react';
import styles from './code-editor.module.css';

export interface Diagnostic {
  line: number;
  message: string;
  tone: 'danger' | 'warning';
}

export interface EditorHandle {
  goTo: (line: number) => void;
}

interface EditorProps {
  ref: Ref<EditorHandle>;
  label: string;
  value: string;
  remarks: Diagnostic[];
  onChange: (value: string) => void;
}

/** A plain text area, over an unseen copy of its lines that carries their numbers and remarks. */
export function CodeEditor({ ref, label, value, remarks, onChange }: EditorProps) {
  const area = useRef<HTMLTextAreaElement>(null);
  const copy = useRef<HTMLDivElement>(null);
  const lines = value.split(/\r?\n/);

  useImperativeHandle(ref, () => ({
    goTo(line) {
      const end = lines.slice(0, line).join('\n').length;
      area.current?.setSelectionRange(end, end);
      area.current?.focus({ preventScroll: true });
      copy.current?.children[line - 1]?.scrollIntoView({ block: 'center' });
    },
  }));

  return (
    <div className={styles.editor}>
      <div ref={copy} aria-hidden>
        {lines.map((text, index) => {
          const remark = remarks.find(({ line }) => line === index + 1);
          return (
            <div key={index} className={styles.line} data-line={index + 1} data-tone={remark?.tone}>
              <span className={styles.text}>{text || ' '}</span>
              {remark && <span className={styles.remark}>{remark.message}</span>}
            </div>
          );
        })}
      </div>
      <textarea
        ref={area}
        aria-label={label}
        aria-invalid={remarks.some(({ tone }) => tone === 'danger')}
        value={value}
        spellCheck={false}
        autoCapitalize="off"
        autoCorrect="off"
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}
