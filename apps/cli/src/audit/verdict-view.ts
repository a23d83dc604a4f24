import type { ExportVerdict } from '@holdpoint/audit/offline';

export function describeVerdict(verdict: ExportVerdict): string[] {
  if (!verdict.verified) return [`Not verified. Line ${verdict.line}: ${verdict.message}`];
  const { header, runs, agents, changes, unsignedChanges, uncheckedKeyIds, final } = verdict;
  const { scope } = header;
  const checkpoints = runs.reduce((sum, run) => sum + run.checkpoints, 0);
  const contents = `${count(runs.length, 'run')} with ${count(checkpoints, 'checkpoint')}`;
  return [
    'runId' in scope
      ? `Verified the record of run ${scope.runId}: ${contents}.`
      : `Verified ${scope.since} to ${scope.until}: ${contents}, ${count(agents, 'agent version')} and ${count(changes, 'change')}.`,
    `Exported from organization ${header.organizationId} by ${header.by.email} at ${header.time}, with key ${header.keyId}.`,
    final ? 'The record is final.' : 'The record is not final: more can follow.',
    ...runs.flatMap(({ id, erased }) =>
      erased
        ? [`Run ${id} was erased by ${erased.by?.email ?? 'a worker'} at ${erased.time}.`]
        : [],
    ),
    ...(unsignedChanges > 0
      ? [
          `Made straight in the database, and so not signed at the time: ${count(unsignedChanges, 'change')}.`,
        ]
      : []),
    ...uncheckedKeyIds.map(
      (id) => `Key ${id} was not given, so its earlier signatures were not checked.`,
    ),
  ];
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
