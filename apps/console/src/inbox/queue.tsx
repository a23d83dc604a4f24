import { ArrowLeft } from 'lucide-react';
import { useState } from 'react';
import { type To, useNavigate, useSearchParams } from 'react-router';
import { useShortcuts } from '../holds/use-shortcuts';
import { Button, ButtonLink, Key } from '../ui/button';
import { formatCount } from '../ui/format';
import { EmptyInbox } from './empty-inbox';
import styles from './inbox.module.css';
import { OpenCard } from './open-card';
import { Row } from './row';
import { type Item, toHoldKey, type Place, type Scope, type Waiting } from './use-waiting';

/** The list, and beside it one card. A phone shows one of the two at a time. */
export function Queue({ items: waiting, runsBehind, scope }: Waiting & { scope: Scope }) {
  const { items, isWaiting, dropDecided } = useSteadyList(waiting);
  const { chosen, linkTo, select } = useSelection();
  const shown = chosen ?? items[0];
  const at = items.findIndex(({ key }) => shown && key === toHoldKey(shown));
  const next = [...items.slice(at + 1), ...items.slice(0, Math.max(at, 0))].find(isWaiting);

  function move(by: number) {
    const item = items[at + by];
    if (item) select(item);
  }

  function clear() {
    dropDecided();
    if (!waiting.some(({ key }) => shown && key === toHoldKey(shown))) select(undefined);
  }

  useShortcuts({ j: () => move(1), k: () => move(-1), n: () => next && select(next), c: clear });

  if (!shown) return <EmptyInbox scope={scope} />;
  return (
    <div className={styles.queue} data-shows={chosen ? 'card' : 'list'}>
      <section className={styles.list} aria-label="Requests">
        <header>
          <span role="status">{waiting.length} waiting</span>
          {items.length > waiting.length && (
            <Button size="small" variant="ghost" aria-keyshortcuts="c" onClick={clear}>
              Clear decided <Key>C</Key>
            </Button>
          )}
        </header>
        <ul>
          {items.map((item, index) => (
            <Row
              key={item.key}
              item={item}
              to={linkTo(item)}
              isCurrent={index === at}
              isWaiting={isWaiting(item)}
            />
          ))}
        </ul>
        {runsBehind > 0 && <p>{formatCount(runsBehind, 'newer run')} will follow these.</p>}
        <p className={styles.keys}>
          <Key>J</Key> down <Key>K</Key> up
        </p>
      </section>
      <div className={styles.detail}>
        <div className={styles.back}>
          <ButtonLink to={linkTo(undefined)} size="small" variant="ghost">
            <ArrowLeft /> All requests
          </ButtonLink>
        </div>
        <OpenCard key={toHoldKey(shown)} place={shown} next={next && linkTo(next)} />
      </div>
    </div>
  );
}

/** The open card is named in the address, so a reload or a phone's back button keeps its place. */
function useSelection() {
  const [search] = useSearchParams();
  const navigate = useNavigate();
  const [runId, holdId, scope] = [search.get('run'), search.get('hold'), search.get('for')];

  function linkTo(place: Place | undefined): To {
    const query = new URLSearchParams({
      ...(scope && { for: scope }),
      ...(place && { run: place.runId, hold: place.holdId }),
    });
    return { search: query.toString() };
  }

  return {
    chosen: runId && holdId ? { runId, holdId } : undefined,
    linkTo,
    select: (place: Place | undefined) => void navigate(linkTo(place), { replace: true }),
  };
}

/** Every item keeps its place after it has stopped waiting, and new ones join at the end. */
function useSteadyList(waiting: Item[]) {
  const [items, setItems] = useState(waiting);
  const known = new Set(items.map(({ key }) => key));
  const arrivals = waiting.filter(({ key }) => !known.has(key));
  if (arrivals.length > 0) setItems([...items, ...arrivals]);

  const waitingKeys = new Set(waiting.map(({ key }) => key));
  const isWaiting = ({ key }: Item) => waitingKeys.has(key);
  return { items, isWaiting, dropDecided: () => setItems(items.filter(isWaiting)) };
}
