import type { runChaos } from './chaos';
import { type Finding, WRITES } from './checker/evidence';
import { entriesOf, type Journal } from './checker/journals';

const EXAMPLES = 3;

const FINDINGS: Record<Finding['kind'], string> = {
  lost: 'runs, votes or webhooks lost',
  doubled: 'writes or runs doubled',
  unapproved: 'held calls run unapproved',
  redone: 'finished calls redone',
  unrecorded: 'calls or votes that the journals get wrong',
  unverified: 'records that do not verify',
};

type Outcome = Awaited<ReturnType<typeof runChaos>> & { findings: Finding[]; journals: Journal[] };

export function report({ evidence, faults, surprises, findings, journals }: Outcome): string {
  const { told, received } = evidence;
  const all = (type: string) => journals.flatMap((journal) => entriesOf(journal, type));
  const writes = received.calls.filter(({ tool }) => WRITES.includes(tool));
  const problems = (label: string, messages: string[]) => [
    row([label, messages.length]),
    ...messages.slice(0, EXAMPLES).map((message) => `${' '.repeat(10)}${message}`),
  ];
  return [
    ...section('Faults', faults),
    ...section('Runs', {
      started: told.starts.length,
      ...tally(told.endings.map(({ status }) => status.toLowerCase())),
      'child runs': all('delegated').length,
    }),
    ...section('Votes', tally(told.votes.map(({ answer }) => answer))),
    ...section('Calls', {
      received: received.calls.length,
      writes: writes.length,
      'cut off by a lost worker': all('interrupted').length,
      'held in doubt': all('held').filter(({ kind }) => kind === 'IN_DOUBT').length,
      'answered late': all('result').filter(({ late }) => late).length,
      'writes that arrived again': writes.length - new Set(writes.map(({ key }) => key)).size,
    }),
    '\nFindings',
    ...Object.entries(FINDINGS).flatMap(([kind, label]) =>
      problems(
        label,
        findings.filter((finding) => finding.kind === kind).map(({ message }) => message),
      ),
    ),
    ...problems('unexpected errors or exits', surprises),
  ].join('\n');
}

const row = ([label, count]: [string, number]) => `${String(count).padStart(8)}  ${label}`;

const section = (title: string, counts: Record<string, number>) => [
  `\n${title}`,
  ...Object.entries(counts).map(row),
];

function tally(values: string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}
