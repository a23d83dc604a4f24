import { ArrowRight } from 'lucide-react';
import { Fields, Labelled, Value } from '../ui/value';
import { Visible } from '../ui/visible';
import type { Change } from './edited-arguments';
import styles from './edit-form.module.css';

export function Changes({ changes }: { changes: Change[] }) {
  return (
    <Fields>
      {changes.map(({ path, before, after }) => (
        <Labelled key={JSON.stringify(path)} label={<Visible isData>{path.join(' › ')}</Visible>}>
          <div className={styles.change}>
            <del>{before === undefined ? <i>not set</i> : <Value value={before} depth={2} />}</del>
            <ArrowRight role="img" aria-hidden={false} aria-label="becomes" />
            <ins>{after === undefined ? <i>not set</i> : <Value value={after} depth={2} />}</ins>
          </div>
        </Labelled>
      ))}
    </Fields>
  );
}
