import type { ReactNode } from 'react';
import styles from './table.module.css';

/** Takes a `thead` and a `tbody`. Cells marked `data-number` align right, and `data-wide` ones leave a phone. */
export function Table({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className={styles.frame} role="region" aria-label={label} tabIndex={0}>
      <table className={styles.table}>{children}</table>
    </div>
  );
}

/** Over a column of buttons, which needs a name only for screen readers. */
export function ActionsHeading() {
  return (
    <th>
      <span className="visually-hidden">Actions</span>
    </th>
  );
}
