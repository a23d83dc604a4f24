import type { Evidence, Finding } from './evidence';
import { entriesOf, type Journal } from './journals';

/** The model refuses some orders, and a run can lose five workers in a row. */
const EXPLAINED_FAILURES = ['invalid_request', 'crash_loop'];

const lost = (order: string, what: string): Finding => ({
  kind: 'lost',
  message: `${order}: ${what}`,
});

/** Every run that was acknowledged ends, and as its client was told. */
export function* checkEndings({ told, received }: Evidence, journals: Map<string, Journal>) {
  const endings = new Map(told.endings.map((ending) => [ending.runId, ending]));
  for (const { order, runId } of told.starts) {
    const [journal, ending] = [journals.get(runId), endings.get(runId)];
    if (journal?.entries[0].message !== order) yield lost(order, 'its run has no journal');
    else if (!ending) yield lost(order, 'its run never ended');
    else if (ending.status !== journal.status) {
      yield lost(order, `the client read ${ending.status}, and the journal says ${journal.status}`);
    } else if (ending.status === 'FAILED' && !EXPLAINED_FAILURES.includes(ending.errorCode)) {
      yield lost(order, `it failed with ${ending.errorCode}`);
    } else if (ending.status === 'COMPLETED') {
      const answer = entriesOf(journal, 'step').at(-1)?.text;
      if (ending.text !== answer) yield lost(order, 'its answer differs');
      if (!received.completions.has(runId)) yield lost(order, 'no webhook told of its end');
    }
  }
}

/** Each accepted cancel and retry is in the journal, and none is there that nobody sent. */
export function* checkChanges({ told }: Evidence, journals: Map<string, Journal>) {
  for (const { order, runId, changes } of told.starts) {
    for (const type of ['cancelled', 'retried']) {
      const sent = changes.filter((change) => change.type === type);
      const recorded = entriesOf(journals.get(runId), type).length;
      if (recorded < sent.filter(({ answer }) => answer === 'accepted').length) {
        yield lost(order, `it was ${type}, and its journal does not say so`);
      }
      if (recorded > sent.filter(({ answer }) => answer !== 'refused').length) {
        yield { kind: 'unrecorded', message: `${order}: it was ${type} unasked` } as const;
      }
    }
  }
}
