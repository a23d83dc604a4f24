import { useVirtualizer } from '@tanstack/react-virtual';
import { useCallback, useMemo, useState } from 'react';
import { useRunEvents } from '../../events/use-run-events';
import { ErrorNotice, Loading } from '../../ui/states';
import type { Run, Step } from '../use-run';
import { type Item, toItems } from './items';
import { Row } from './rows';
import styles from './timeline.module.css';

const USUAL_ROW_PX = 38;
/** Enough that the Tab key always finds a next row, and a short run is drawn whole. */
const SPARE_ROWS = 20;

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
