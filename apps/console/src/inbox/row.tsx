import { CircleDashed } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { Link, type To } from 'react-router';
import { formatHeadline, HOLD_WORDS } from '../holds/describe-hold';
import { Time } from '../ui/time';
import { Visible } from '../ui/visible';
import styles from './inbox.module.css';
import type { Item } from './use-waiting';

/** More than a row has room for, so it still ends in an ellipsis. The card has the whole text. */
const LONGEST_TITLE = 200;

interface RowProps {
  item: Item;
  to: To;
  isCurrent: boolean;
  isWaiting: boolean;
}

export function Row({ item: { run, hold }, to, isCurrent, isWaiting }: RowProps) {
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
