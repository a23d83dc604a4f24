const ACTS = {
  api: {
    commit: ['started', 'vote', 'edit', 'approval', 'denial', 'cancelled', 'retried'],
    enqueue: ['runs'],
  },
  worker: {
    commit: [
      ...['claim', 'takeover', 'step', 'attempt', 'result', 'held', 'interrupted'],
      ...['delegated', 'child_reported', 'completed', 'failed'],
      ...['webhook claim', 'webhook outcome'],
    ],
    enqueue: ['runs', 'webhooks'],
    send: [
      ...['model request', 'read', 'idempotent call', 'write', 'approved write', "child's write"],
      'webhook',
    ],
  },
};

/**
 * The places where a crash matters to a run with calls, votes and a child, such as "worker after send of write". A commit is named after
 * the journal entry that it writes. preloads/crash-points.cjs finds the places.
 */
export const CRASH_POINTS = Object.entries(ACTS).flatMap(([role, acts]) =>
  Object.entries(acts).flatMap(([act, subjects]) =>
    subjects.flatMap((subject) =>
      ['before', 'after'].map((moment) => `${role} ${moment} ${act} of ${subject}`),
    ),
  ),
);
