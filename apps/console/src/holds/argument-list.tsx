import { Fields, Labelled, Value } from '../ui/value';
import { Visible } from '../ui/visible';
import { listArgumentFields } from './argument-fields';
import { isUnsentDoubt, type OpenHold } from './hold';
import styles from './hold-card.module.css';
import { HOLD_WORDS } from './describe-hold';

/** With more arguments than this, `Value` folds the rest away and counts them. */
const MOST_DESCRIBED = 30;

/** Labels are the arguments' real names: a schema's own words are only ever set beside them. */
export function ArgumentList({ hold }: { hold: OpenHold }) {
  const given = listArgumentFields(hold.parameters, hold.arguments).filter(
    ({ value }) => value !== undefined,
  );
  return (
    <div className={styles.arguments}>
      <div className={styles.caption}>
        <h3>{HOLD_WORDS[isUnsentDoubt(hold) ? 'TOOL_CALL' : hold.kind].caption}</h3>
        {hold.toolName && (
          <code>
            <Visible>{hold.toolName}</Visible>
          </code>
        )}
        {hold.toolDescription && (
          <div>
            <Value value={hold.toolDescription} />
          </div>
        )}
      </div>
      {given.length === 0 && <p className={styles.faint}>It takes no arguments.</p>}
      {given.length > MOST_DESCRIBED ? (
        <Value value={hold.arguments} />
      ) : (
        given.length > 0 && (
          <Fields>
            {given.map(({ id, name, value, description }) => (
              <Labelled key={id} label={<Visible isData>{name}</Visible>}>
                <div className={styles.argument}>
                  <div>
                    <Value value={value} depth={1} />
                  </div>
                  {description && (
                    <div className={styles.faint}>
                      <Value value={description} />
                    </div>
                  )}
                </div>
              </Labelled>
            ))}
          </Fields>
        )
      )}
    </div>
  );
}
