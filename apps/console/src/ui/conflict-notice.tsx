import { useEffect, useRef } from 'react';
import type { Json } from '../api/graphql';
import { type Conflict, NO_VERSION } from '../api/use-versioned-change';
import styles from './conflict-notice.module.css';
import { Checkbox } from './form';
import { formatCount } from './format';
import { Notice } from './states';
import { Value } from './value';
import { Visible } from './visible';

/** Going on takes a tick and then the form's own button, which no double click does. */
export function ConflictNotice({ conflict }: { conflict?: Conflict }) {
  const notice = useRef<HTMLDivElement>(null);
  // In a long form it would appear below the screen. Each refusal brings a new list.
  useEffect(() => {
    notice.current?.scrollIntoView({ block: 'center' });
  }, [conflict?.differences]);
  if (!conflict) return null;
  const { differences, differenceCount, isAccepted, setAccepted } = conflict;
  const unlisted = differenceCount - differences.length;
  return (
    <Notice tone="danger">
      <div ref={notice} className={styles.conflict}>
        <p>
          <strong>{describeCause(conflict)}</strong> Your change was not made.
        </p>
        {differences.length > 0 && (
          <div className={styles.differences} role="region" aria-label="Differences" tabIndex={0}>
            <table>
              <thead>
                <tr>
                  <th>What</th>
                  <th>Now</th>
                  <th>If you go on</th>
                </tr>
              </thead>
              <tbody>
                {differences.map(({ field, current, proposed }, at) => (
                  <tr key={at}>
                    <th scope="row">
                      <Visible>{field}</Visible>
                    </th>
                    <Side value={current} absent="Not set" />
                    <Side value={proposed} absent="Removed" />
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
        {unlisted > 0 && <p>And {formatCount(unlisted, 'more difference')}.</p>}
        <Checkbox checked={isAccepted} onChange={({ target }) => setAccepted(target.checked)}>
          I have read this, and want to go on
        </Checkbox>
      </div>
    </Notice>
  );
}

function Side({ value, absent }: { value: Json; absent: string }) {
  if (value === null) return <td className={styles.absent}>{absent}</td>;
  return (
    <td>
      <Value value={toLines(value).join('\n')} />
    </td>
  );
}

/** One line for each value, with its path: nested tables would not fit in a dialog. */
function toLines(value: Json, path = ''): string[] {
  const label = path && `${path}: `;
  if (!(value instanceof Object)) return [`${label}${value}`];
  if (Object.keys(value).length === 0) return [`${label}none`];
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) {
    return [`${label}${value.join(', ')}`];
  }
  return Object.entries(value).flatMap(([key, inner]) =>
    toLines(inner, path ? `${path}.${key}` : key),
  );
}

function describeCause({ expectedVersion, currentVersion }: Conflict): string {
  if (expectedVersion === NO_VERSION) return 'There is one already, which this would replace.';
  const deed = currentVersion === NO_VERSION ? 'deleted' : 'changed';
  return `Someone has ${deed} this since you opened it.`;
}
