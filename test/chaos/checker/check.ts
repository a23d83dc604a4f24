import { isDeepStrictEqual } from 'node:util';
import { checkChanges, checkEndings } from './endings';
import { type Delivery, type Evidence, type Finding, QUORUM, type Vote, WRITES } from './evidence';
import { entriesOf, type Journal, readJournals } from './journals';

/** Compares what clients were told, what the tools received and what the journals say. */
export function check(evidence: Evidence, { journals, findings } = readJournals(evidence)) {
  const byOrder = groupBy([...journals.values()], orderOf);
  const votes = groupBy(evidence.told.votes, ({ order }) => order);
  const calls = groupBy(evidence.received.calls, ({ order }) => order);
  const planned = new Map(evidence.told.starts.map(({ order, tools }) => [order, tools]));
  const orders = new Set([...byOrder.keys(), ...votes.keys(), ...calls.keys()]);
  return [
    ...findings,
    ...checkEndings(evidence, journals),
    ...checkChanges(evidence, journals),
    ...[...orders].flatMap((order) => {
      const story = {
        journals: byOrder.get(order) ?? [],
        votes: votes.get(order) ?? [],
        calls: calls.get(order) ?? [],
        planned: planned.get(order) ?? [],
      };
      return [checkWork, checkVotes, checkApprovals, checkRepeats, checkRecord]
        .flatMap((rule) => [...rule(story)])
        .map(({ kind, message }) => ({ kind, message: `${order}: ${message}` }));
    }),
  ];
}

/** One order's run and its child, with all that was said about them. */
interface Story {
  journals: Journal[];
  votes: Vote[];
  calls: Delivery[];
  planned: string[];
}

/** A completed run made each of its calls, unless it was denied or its attempt never arrived. */
function* checkWork({ journals, votes, calls, planned }: Story): Iterable<Finding> {
  if (journals.some(({ status }) => status !== 'COMPLETED')) return;
  const attempted = journals.flatMap((journal) => {
    const requests = entriesOf(journal, 'step').flatMap((step) => step.calls);
    const ids = entriesOf(journal, 'attempt').map(({ callId }) => callId);
    return requests.filter(({ id }) => ids.includes(id)).map(({ name }) => name);
  });
  const denied = votes.filter(({ approved, answer }) => !approved && answer !== 'refused');
  const accountedFor = [...attempted, ...[...calls, ...denied].map(({ tool }) => tool)];
  for (const tool of planned.filter((name) => !accountedFor.includes(name))) {
    yield { kind: 'lost', message: `it completed without ${tool}` };
  }
}

function* checkVotes({ journals, votes }: Story): Iterable<Finding> {
  const recorded = journals.flatMap((journal) => entriesOf(journal, 'decided'));
  for (const vote of votes) {
    if (vote.answer === 'accepted' && !recorded.some((entry) => records(entry, vote))) {
      yield { kind: 'lost', message: `the accepted vote of ${vote.by} is in no journal` };
    }
  }
  for (const entry of recorded) {
    if (!votes.some((vote) => vote.answer !== 'refused' && records(entry, vote))) {
      yield { kind: 'unrecorded', message: `${entry.by.email} never cast a recorded vote` };
    }
  }
}

/** A vote counts if its author sent it before the call arrived, for these very arguments. */
function* checkApprovals(story: Story): Iterable<Finding> {
  const { votes, calls } = story;
  for (const { tool, arguments: args, at } of calls) {
    const cast = votes.filter((vote) => vote.tool === tool && vote.kind === 'TOOL_CALL');
    const approvers = cast
      .filter((vote) => vote.approved && stands(vote, story) && vote.sentAt <= at)
      .filter((vote) => isDeepStrictEqual(vote.arguments, args))
      .map(({ by }) => by);
    if (new Set(approvers).size < (QUORUM[tool] ?? 0)) {
      yield { kind: 'unapproved', message: `${tool} ran with ${approvers.length} approvals` };
    }
    if (cast.some((vote) => !vote.approved && vote.answer === 'accepted')) {
      yield { kind: 'unapproved', message: `${tool} ran although its denial was accepted` };
    }
  }
}

function* checkRepeats(story: Story): Iterable<Finding> {
  const { journals, calls } = story;
  const roots = journals.filter(({ entries }) => !entries[0].parent).length;
  if (roots > 1 || journals.length - roots > 1) {
    yield { kind: 'doubled', message: `it has ${journals.length} runs` };
  }
  for (const [tool, arrived] of groupBy(calls, ({ tool }) => tool)) {
    if (new Set(arrived.map(({ key }) => key)).size > 1) {
      yield { kind: 'doubled', message: `${tool} arrived under more than one key` };
    }
    const allowed = 1 + resendsOf(tool, story);
    if (WRITES.includes(tool) && arrived.length > allowed) {
      yield { kind: 'doubled', message: `${tool} arrived ${arrived.length} times` };
    }
  }
  for (const journal of journals) {
    const succeeded = new Set();
    for (const { type, callId, outcome } of journal.entries) {
      if (type === 'result' && outcome.kind === 'succeeded') succeeded.add(callId);
      if (type === 'attempt' && succeeded.has(callId)) {
        yield { kind: 'redone', message: `${callId} was attempted after it had succeeded` };
      }
    }
  }
}

function* checkRecord({ journals, calls }: Story): Iterable<Finding> {
  const attempts = journals.flatMap((journal) => entriesOf(journal, 'attempt'));
  for (const [key, arrived] of groupBy(calls, ({ key }) => key)) {
    const recorded = attempts.filter(
      (attempt) =>
        attempt.key === key &&
        arrived.every((call) => isDeepStrictEqual(call.arguments, attempt.arguments)),
    );
    if (arrived.length > recorded.length) {
      yield { kind: 'unrecorded', message: `${arrived[0]?.tool} arrived with no attempt recorded` };
    }
  }
  for (const { callId, outcome } of journals.flatMap((journal) => entriesOf(journal, 'result'))) {
    const sent = attempts.find((attempt) => attempt.callId === callId);
    if (outcome.kind === 'succeeded' && !calls.some(({ key }) => key === sent?.key)) {
      yield { kind: 'unrecorded', message: `${callId} succeeded, but never arrived` };
    }
  }
}

/** How often enough people asked for one more attempt, by what they themselves sent. */
function resendsOf(tool: string, story: Story): number {
  const asking = story.votes
    .filter((vote) => vote.kind === 'IN_DOUBT' && vote.tool === tool)
    .filter((vote) => vote.approved && !vote.hasResult && stands(vote, story));
  const voters = [...groupBy(asking, ({ holdId }) => holdId).values()].map(
    (votes) => new Set(votes.map(({ by }) => by)),
  );
  return voters.filter(({ size }) => size >= (QUORUM[tool] ?? 1)).length;
}

/** Only the journal can tell what became of a vote whose answer was lost. */
function stands(vote: Vote, { journals }: Story): boolean {
  const recorded = journals.flatMap((journal) => entriesOf(journal, 'decided'));
  return vote.answer === 'accepted' || recorded.some((entry) => records(entry, vote));
}

function records(entry: Journal['entries'][number], vote: Vote): boolean {
  const isSame = entry.holdId === vote.holdId && entry.by.email === vote.by;
  return isSame && (entry.outcome !== 'denied') === vote.approved;
}

/** A child's message is its order's id too. */
const orderOf = ({ entries }: Journal): string => entries[0].message;

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), group);
    group.push(item);
  }
  return groups;
}
