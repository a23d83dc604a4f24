import { ChevronLeft } from 'lucide-react';
import { createContext, type ReactNode, use } from 'react';
import { Link } from 'react-router';
import styles from './page.module.css';

export function BackLink({ to, children }: { to: string; children: string }) {
  return (
    <Link to={to}>
      <ChevronLeft />
      {children}
    </Link>
  );
}

/** How much waits for the viewer. Every screen's tab title leads with it. */
export const TitleCount = createContext(0);

interface PageProps {
  title: string;
  description?: ReactNode;
  /** A link to the list that this page belongs to. */
  back?: ReactNode;
  actions?: ReactNode;
  width?: 'narrow' | 'wide';
  children: ReactNode;
}

export function Page({ title, description, back, actions, width = 'wide', children }: PageProps) {
  return (
    <div className={styles.page} data-width={width}>
      <TabTitle>{title}</TabTitle>
      <header className={styles.header}>
        <div>
          {back && <div className={styles.back}>{back}</div>}
          <h1>{title}</h1>
          {description && <div className={styles.description}>{description}</div>}
        </div>
        {actions && <div className={styles.actions}>{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function TabTitle({ children }: { children: string }) {
  const count = use(TitleCount);
  return <title>{`${count > 0 ? `(${count}) ` : ''}${children} · Holdpoint`}</title>;
}

type SectionProps = Pick<PageProps, 'title' | 'description' | 'actions' | 'children'>;

export function Section({ title, description, actions, children }: SectionProps) {
  return (
    <section className={styles.section}>
      <div className={styles.header}>
        <div>
          <h2>{title}</h2>
          {description && <div className={styles.description}>{description}</div>}
        </div>
        {actions && <div className={styles.actions}>{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export function Card({ children }: { children: ReactNode }) {
  return <div className={styles.card}>{children}</div>;
}

export function Actions({ children }: { children: ReactNode }) {
  return <div className={styles.actions}>{children}</div>;
}
