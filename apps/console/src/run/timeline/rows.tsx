import { ChevronRight } from 'lucide-react';
import { memo } from 'react';
import { Link } from 'react-router';
import { formatCount, formatDate, formatUsd } from '../../ui/format';
import { Markdown } from '../../ui/markdown';
import { Fields, Labelled, Value } from '../../ui/value';
import { Visible } from '../../ui/visible';
import type { Step } from '../use-run';
import { type RowContent, toRowContent } from './row-content';
import type { Item } from './items';
import styles from './timeline.module.css';

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

interface RowProps {
  item: Item;
  isOpen: boolean;
  onToggle: (key: string) => void;
}

/** Scrolling renders the list at every frame, and must not render the rows that stay. */
export const Row = memo(function Row({ item, isOpen, onToggle }: RowProps) {
  if (item.kind === 'step') return <StepRow step={item.step} />;
  return (
    <EntryRow
      entry={toRowContent(item)}
      at={item.createdAt}
      isOpen={isOpen}
      onToggle={() => onToggle(item.key)}
    />
  );
});

function StepRow({ step: { number, usage } }: { step: Step }) {
  return (
    <div className={styles.step}>
      <h3>Step {number}</h3>
      {usage && (
        <span>
          {formatCount(usage.inputTokens + usage.outputTokens, 'token')}
          {usage.costUsd !== null && ` · ${formatUsd(usage.costUsd)}`}
        </span>
      )}
    </div>
  );
}

interface EntryRowProps {
  entry: RowContent;
  at: string;
  isOpen: boolean;
  onToggle: () => void;
}

function EntryRow({ entry, at, isOpen, onToggle }: EntryRowProps) {
  const { Icon, tone, title, note, isFolded, childRunId } = entry;
  const heading = (
    <>
      <strong>
        <Visible>{title}</Visible>
      </strong>
      {note && (
        <span className={styles.note}>
          <Visible>{note}</Visible>
        </span>
      )}
    </>
  );
  return (
    <div className={styles.entry}>
      <span className={styles.icon} data-tone={tone}>
        <Icon />
      </span>
      <div className={styles.heading}>
        {isFolded ? (
          <button type="button" aria-expanded={isOpen} onClick={onToggle}>
            {heading}
            <ChevronRight />
          </button>
        ) : (
          heading
        )}
        {childRunId && <Link to={`/runs/${childRunId}`}>Open its run</Link>}
      </div>
      <time dateTime={at} title={formatDate(at)}>
        {CLOCK.format(new Date(at))}
      </time>
      {(isOpen || !isFolded) && <Body entry={entry} />}
    </div>
  );
}

function Body({ entry: { markdown, text, fields = {}, isFolded } }: { entry: RowContent }) {
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
  return (
    <div className={styles.body} data-boxed={isFolded}>
      {markdown && <Markdown>{markdown}</Markdown>}
      {text && <Value value={text} />}
      {given.length > 0 && (
        <Fields>
          {given.map(([label, value]) => (
            <Labelled key={label} label={label}>
              <Value value={value} depth={1} />
            </Labelled>
          ))}
        </Fields>
      )}
    </div>
  );
}
