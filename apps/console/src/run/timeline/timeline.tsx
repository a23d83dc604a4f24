import { type Part, type Position, type RunEvent, toParts } from '@holdpoint/contract';
import { useVirtualizer } from '@tanstack/react-virtual';
import { ChevronRight } from 'lucide-react';
import { useCallback, useMemo, useState, memo } from 'react';
import { Link } from 'react-router';
import { useRunEvents } from '../../events/use-run-events';
import { formatCount, formatDate, formatUsd } from '../../ui/format';
import { Markdown } from '../../ui/markdown';
import { ErrorNotice, Loading } from '../../ui/states';
import { Fields, Labelled, Value } from '../../ui/value';
import { Visible } from '../../ui/visible';
import type { Run, Step } from '../use-run';
import { type RowContent, toRowContent } from './row-content';
import styles from './timeline.module.css';

const USUAL_ROW_PX = 38;
/** Enough that the Tab key always finds a next row, and a short run is drawn whole. */
const SPARE_ROWS = 20;

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

type Content = Part | ({ kind: 'step'; step: Step } & Position);
type Item = Content & { key: string };

export function Timeline({ run, steps }: { run: Run; steps: Step[] }) {
  const { events, error } = useRunEvents(run.id, run.updatedAt);
  const items = useMemo(() => toItems(events, steps), [events, steps]);
  return (
    <>
      <ErrorNotice error={error} />
      {items.length > 0 ? <VisibleRows items={items} /> : !error && <Loading />}
    </>
  );
}

function VisibleRows({ items }: { items: Item[] }) {
  const { ref, scroller, top } = usePlaceInPage();
  // Kept here, because a row that scrolls out of sight is taken down.
  const [opened, setOpened] = useState<Record<string, boolean>>({});
  const toggle = useCallback(
    (key: string) => setOpened((all) => ({ ...all, [key]: !all[key] })),
    [],
  );
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller,
    getItemKey: useCallback((index: number) => items[index]?.key ?? index, [items]),
    estimateSize: () => USUAL_ROW_PX,
    initialOffset: () => document.querySelector('main')?.scrollTop ?? 0,
    overscan: SPARE_ROWS,
    scrollMargin: top,
  });
  return (
    <ol
      ref={ref}
      className={styles.timeline}
      aria-label="Timeline"
      style={{ height: virtualizer.getTotalSize() }}
    >
      {virtualizer.getVirtualItems().map(({ index, start }) => {
        const item = items[index];
        return (
          item && (
            <li
              key={item.key}
              ref={virtualizer.measureElement}
              data-index={index}
              aria-posinset={index + 1}
              aria-setsize={items.length}
              style={{ top: start - top }}
            >
              <Row item={item} isOpen={opened[item.key] ?? false} onToggle={toggle} />
            </li>
          )
        );
      })}
    </ol>
  );
}

/** The element that scrolls the page, and how far down in it a list begins. */
function usePlaceInPage() {
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const [top, setTop] = useState(0);
  const ref = useCallback((list: HTMLElement | null) => {
    if (!list) return;
    const main = list.closest('main');
    setScroller(main);
    // Cards and notices above the list come and go, and each changes the height of the page.
    const observer = new ResizeObserver(() => setTop(list.offsetTop));
    for (const page of main?.children ?? []) observer.observe(page);
    return () => observer.disconnect();
  }, []);
  return { ref, scroller, top };
}

interface RowProps {
  item: Item;
  isOpen: boolean;
  onToggle: (key: string) => void;
}

/** Scrolling renders the list at every frame, and must not render the rows that stay. */
const Row = memo(function Row({ item, isOpen, onToggle }: RowProps) {
  if (item.kind === 'step') return <StepRow step={item.step} />;
  const entry = toRowContent(item);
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
          <button type="button" aria-expanded={isOpen} onClick={() => onToggle(item.key)}>
            {heading}
            <ChevronRight />
          </button>
        ) : (
          heading
        )}
        {childRunId && <Link to={`/runs/${childRunId}`}>Open its run</Link>}
      </div>
      <time dateTime={item.createdAt} title={formatDate(item.createdAt)}>
        {CLOCK.format(new Date(item.createdAt))}
      </time>
      {(isOpen || !isFolded) && <Body entry={entry} />}
    </div>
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

/** A row for each part of the transcript, under a heading for each step. */
function toItems(events: readonly RunEvent[], steps: Step[]): Item[] {
  const headings = steps.flatMap((step): Item | [] => {
    // A restart is about what came before it, so it never opens a step.
    const first = events.slice(step.firstEvent - 1).find(({ type }) => type !== 'step_restarted');
    if (!first) return [];
    const { sequence, createdAt } = first;
    return { kind: 'step', step, sequence, createdAt, key: `step ${step.number}` };
  });
  const rows = toParts(events).flatMap((part): Item | [] => {
    // A held call is shown by its hold's rows, and gets its own once it starts.
    const position = part.kind === 'call' ? part.started : part;
    if (!position) return [];
    const { sequence, createdAt } = position;
    return { ...part, sequence, createdAt, key: `event ${sequence}` };
  });
  return [...headings, ...rows].sort((a, b) => a.sequence - b.sequence);
}
