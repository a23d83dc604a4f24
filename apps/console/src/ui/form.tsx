import { cloneElement, type ComponentProps, type ReactElement, type ReactNode, useId } from 'react';
import styles from './form.module.css';

type FormProps = Omit<ComponentProps<'form'>, 'onSubmit'> & { onSubmit: (data: FormData) => void };

export function Form({ onSubmit, ...props }: FormProps) {
  return (
    <form
      className={styles.form}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(new FormData(event.currentTarget));
      }}
      {...props}
    />
  );
}

export function readFormText(data: FormData, name: string): string {
  const value = data.get(name);
  return typeof value === 'string' ? value : '';
}

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: string;
  children: ReactElement<ComponentProps<'input'>>;
}

/** Ties a label, and a hint or an error, to the one control inside it. */
export function Field({ label, hint, error, children }: FieldProps) {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className={styles.field}>
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, {
        id,
        'aria-describedby': note ? `${id}-note` : undefined,
        'aria-invalid': error ? true : undefined,
      })}
      {note && (
        <p id={`${id}-note`} className={error ? styles.error : styles.hint}>
          {note}
        </p>
      )}
    </div>
  );
}

export function Input(props: ComponentProps<'input'>) {
  return <input className={styles.control} {...props} />;
}

export function Textarea({ isCode, ...props }: ComponentProps<'textarea'> & { isCode?: boolean }) {
  return <textarea className={styles.control} data-code={isCode} spellCheck={!isCode} {...props} />;
}

export function Select(props: ComponentProps<'select'>) {
  return <select className={styles.control} {...props} />;
}

export function Checkbox({ children, ...props }: ComponentProps<'input'>) {
  return (
    <label className={styles.checkbox}>
      <input type="checkbox" {...props} />
      {children}
    </label>
  );
}
