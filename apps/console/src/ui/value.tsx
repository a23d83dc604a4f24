import { type ReactNode, useState } from 'react';
import { Button } from './button';
import { formatCount } from './format';
import styles from './value.module.css';
import { Visible } from './visible';

const SHOWN_CHARACTERS = 1200;
const SHOWN_ITEMS = 30;
/** Below this, labels would leave no room for values. */
const DEEPEST_FIELDS = 3;

/** Untrusted JSON as labelled fields. What is folded away is counted, and one press shows it. */
export function Value({ value, depth = 0 }: { value: unknown; depth?: number }) {
  if (value === '') return <span className={styles.literal}>empty text</span>;
  if (typeof value === 'string') return <Text text={value} isData={depth > 0} />;
  if (typeof value === 'number') return <span className={styles.number}>{value}</span>;
  if (!(value instanceof Object) || Object.keys(value).length === 0) {
    return <code className={styles.literal}>{JSON.stringify(value ?? null)}</code>;
  }
  if (depth < DEEPEST_FIELDS) return <Entries value={value} depth={depth} />;
  return (
    <code>
      <Text text={JSON.stringify(value, null, 2)} />
    </code>
  );
}

/** A list of `Labelled` rows. */
export function Fields({ children }: { children: ReactNode }) {
  return <dl className={styles.fields}>{children}</dl>;
}

export function Labelled({ label, children }: { label: ReactNode; children: ReactNode }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function Entries({ value, depth }: { value: object; depth: number }) {
  const [isWhole, setWhole] = useState(false);
  const entries: [string, unknown][] = Object.entries(value);
  const shown = isWhole ? entries : entries.slice(0, SHOWN_ITEMS);
  return (
    <>
      <Fields>
        {shown.map(([key, item], index) => (
          <Labelled
            key={key}
            label={Array.isArray(value) ? index + 1 : <Visible isData>{key}</Visible>}
          >
            <Value value={item} depth={depth + 1} />
          </Labelled>
        ))}
      </Fields>
      <More count={entries.length - shown.length} noun="more item" onShow={() => setWhole(true)} />
    </>
  );
}

function Text({ text, isData }: { text: string; isData?: boolean }) {
  const [isWhole, setWhole] = useState(false);
  // Cutting between the halves of a character would show one that is not there.
  const shown =
    isWhole || text.length <= SHOWN_CHARACTERS
      ? text
      : text.slice(0, SHOWN_CHARACTERS).replace(/\p{Cs}$/u, '');
  return (
    <>
      <Visible isData={isData}>{shown}</Visible>
      <More
        count={text.length - shown.length}
        noun="more character"
        onShow={() => setWhole(true)}
      />
    </>
  );
}

function More({ count, noun, onShow }: { count: number; noun: string; onShow: () => void }) {
  if (count === 0) return null;
  return (
    <div className={styles.more}>
      <Button size="small" onClick={onShow}>
        Show {formatCount(count, noun)}
      </Button>
    </div>
  );
}
