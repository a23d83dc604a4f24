import type { ReactNode } from 'react';
import logo from '../shell/logo.svg';
import { TabTitle } from '../ui/page';
import styles from './panel.module.css';

interface PanelProps {
  title: string;
  description?: ReactNode;
  footnote?: ReactNode;
  children: ReactNode;
}

/** The frame of the pages that need no session. */
export function Panel({ title, description, footnote, children }: PanelProps) {
  return (
    <main className={styles.screen}>
      <TabTitle>{title}</TabTitle>
      <header className={styles.heading}>
        <img src={logo} alt="Holdpoint" width={40} height={40} />
        <h1>{title}</h1>
        {description && <p>{description}</p>}
      </header>
      <div className={styles.panel}>{children}</div>
      {footnote && <p className={styles.footnote}>{footnote}</p>}
    </main>
  );
}
