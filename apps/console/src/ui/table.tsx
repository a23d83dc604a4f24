import type { ComponentProps, ReactNode } from 'react';
import { Button } from './button';
import { Card } from './page';
import styles from './table.module.css';

/** Takes a `thead` and a `tbody`. Cells marked `data-number` align right, and `data-wide` ones leave a phone. */
export function Table({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className={styles.frame} role="region" aria-label={label} tabIndex={0}>
      <table className={styles.table}>{children}</table>
    </div>
  );
}

interface ListTableProps {
  label: string;
  /** A `wide` column leaves a phone. */
  columns: (string | { wide: string })[];
  /** Adds a last column for buttons, which needs a name only for screen readers. */
  hasActions?: boolean;
  /** Takes the table's place when there are no rows. */
  empty?: ReactNode;
  children: ReactNode[];
}

export function ListTable({ label, columns, hasActions, empty, children: rows }: ListTableProps) {
  if (empty && rows.length === 0) return <Card>{empty}</Card>;
  return (
    <Table label={label}>
      <thead>
        <tr>
          {columns.map((column, at) =>
            typeof column === 'string' ? (
              <th key={at}>{column}</th>
            ) : (
              <th key={at} data-wide>
                {column.wide}
              </th>
            ),
          )}
          {hasActions && (
            <th>
              <span className="visually-hidden">Actions</span>
            </th>
          )}
        </tr>
      </thead>
      <tbody>{rows}</tbody>
    </Table>
  );
}

type RowButtonProps = ComponentProps<typeof Button> & { action: string; subject?: string };

/** Screen readers hear the `subject` too, since every row has the same buttons. */
export function RowButton({ action, subject, ...props }: RowButtonProps) {
  return (
    <Button variant="ghost" size="small" aria-label={subject && `${action} ${subject}`} {...props}>
      {action}
    </Button>
  );
}
