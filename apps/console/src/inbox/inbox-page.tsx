import { ArrowLeft, CircleDashed, ArrowRight, Inbox } from 'lucide-react';
import { useState, useEffect, useRef } from 'react';
import { useSearchParams, type To, useNavigate, Link } from 'react-router';
import { graphql } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';
import { formatHeadline, HOLD_WORDS } from '../holds/describe-hold';
import { useShortcuts } from '../holds/use-shortcuts';
import { useViewer } from '../shell/viewer';
import { ButtonLink, Button, Key } from '../ui/button';
import { formatCount } from '../ui/format';
import { Page } from '../ui/page';
import { Loaded, Empty } from '../ui/states';
import { Time } from '../ui/time';
import { Visible } from '../ui/visible';
import styles from './inbox.module.css';
import { OpenCard } from './open-card';
import {
  type Scope,
  useWaiting,
  type Item,
  toHoldKey,
  type Place,
  type Waiting,
} from './use-waiting';

const SCOPES = [
  ['mine', 'For me'],
  ['all', 'For anyone'],
] as const;

/** More than a row has room for, so it still ends in an ellipsis. The card has the whole text. */
const LONGEST_TITLE = 200;

const FirstSteps = graphql(`
  query FirstSteps {
    viewer {
      organization {
        agents {
          name
          suggestions
          viewerCanStart
        }
        agentRuns(first: 1) {
          edges {
            node {
              id
            }
          }
        }
      }
    }
  }
`);

const WHAT_COMES = 'When an agent needs a decision, it stops and asks here.';

export function InboxPage() {
  const [search] = useSearchParams();
  const onlyWatches = useViewer().role === 'VIEWER';
  const scope = onlyWatches || search.get('for') === 'all' ? 'all' : 'mine';
  return (
    <Page title="Inbox" actions={!onlyWatches && <Scopes current={scope} />}>
      <Waiting key={scope} scope={scope} />
    </Page>
  );
}

function Scopes({ current }: { current: Scope }) {
  return SCOPES.map(([scope, label]) => (
    <ButtonLink
      key={scope}
      to={scope === 'mine' ? '/' : `/?for=${scope}`}
      size="small"
      variant={scope === current ? 'secondary' : 'ghost'}
      aria-current={scope === current}
    >
      {label}
    </ButtonLink>
  ));
}

function Waiting({ scope }: { scope: Scope }) {
  return (
    <Loaded query={useWaiting(scope)}>{(waiting) => <Queue {...waiting} scope={scope} />}</Loaded>
  );
}

/** The list, and beside it one card. A phone shows one of the two at a time. */
function Queue({ items: waiting, runsBehind, scope }: Waiting & { scope: Scope }) {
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

interface RowProps {
  item: Item;
  to: To;
  isCurrent: boolean;
  isWaiting: boolean;
}

function Row({ item: { run, hold }, to, isCurrent, isWaiting }: RowProps) {
  const link = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (isCurrent) link.current?.scrollIntoView({ block: 'nearest' });
  }, [isCurrent]);

  const { Icon, tone, label } = HOLD_WORDS[hold.kind];
  return (
    <li>
      <Link
        ref={link}
        to={to}
        className={styles.row}
        aria-current={isCurrent}
        data-mark={isWaiting ? tone : 'done'}
      >
        {isWaiting ? <Icon /> : <CircleDashed />}
        <strong>
          <Visible>{formatHeadline(hold, run.agentName).slice(0, LONGEST_TITLE)}</Visible>
        </strong>
        <small>
          <span>{isWaiting ? `${label} · ${run.agentName}` : 'No longer waiting'}</span>
          {hold.openedAt && <Time at={hold.openedAt} />}
        </small>
      </Link>
    </li>
  );
}

function EmptyInbox({ scope }: { scope: Scope }) {
  const onlyWatches = useViewer().role === 'VIEWER';
  const title = scope === 'mine' ? 'Nothing waits for you' : 'Nothing waits for anyone';
  const query = useGraphql(FirstSteps, {});
  if (onlyWatches)
    return (
      <Empty icon={Inbox} title={title}>
        {WHAT_COMES}
      </Empty>
    );
  return (
    <Loaded query={query}>
      {({ viewer }) => {
        const { agents, agentRuns } = viewer.organization;
        const isNew = agentRuns.edges.length === 0;
        const example = isNew
          ? agents.find((agent) => agent.viewerCanStart && agent.suggestions[0])
          : undefined;
        return (
          <Empty
            icon={Inbox}
            title={title}
            action={
              <ButtonLink
                to={example ? `/chat?agent=${encodeURIComponent(example.name)}` : '/chat'}
                variant={isNew ? 'primary' : 'secondary'}
              >
                {example ? 'Try it in the chat' : 'Chat with an agent'} <ArrowRight />
              </ButtonLink>
            }
          >
            {WHAT_COMES}
            {example && (
              <>
                {' '}
                To start, tell the {example.name} agent: “
                <Visible>{example.suggestions[0] ?? ''}</Visible>”.
              </>
            )}
          </Empty>
        );
      }}
    </Loaded>
  );
}
