import { Link } from 'react-router';
import { formatCount } from '../ui/format';
import { Card } from '../ui/page';
import type { Overview } from './overview-query';
import styles from './overview.module.css';

export function Failures({ failures }: Pick<Overview['total'], 'failures'>) {
  const [most] = failures;
  return (
    <Card>
      <div className={styles.heading}>
        <h2>Why runs failed</h2>
        {most && <Link to="/runs?status=FAILED">See failed runs</Link>}
      </div>
      {most ? (
        <table className={styles.failures} aria-label="Failures by cause">
          <tbody>
            {failures.map(({ code, count }) => (
              <tr key={code}>
                <th scope="row">
                  <code>{code}</code>
                </th>
                <td aria-hidden>
                  <div style={{ width: `${(100 * count) / most.count}%` }} />
                </td>
                <td>{formatCount(count)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      ) : (
        <p className={styles.nothing}>No run failed in this period.</p>
      )}
    </Card>
  );
}
