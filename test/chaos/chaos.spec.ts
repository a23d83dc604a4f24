import { runChaos } from './chaos';
import { check } from './checker/check';
import type { Evidence } from './checker/evidence';
import { FAULT_NAMES } from './faults';

const ORDERS = 60;

let outcome: Awaited<ReturnType<typeof runChaos>>;

beforeAll(async () => {
  outcome = await runChaos({ seed: 1, orders: ORDERS });
}, 600_000);

test('under every fault, no run is lost, no write doubled and no held call run unapproved', () => {
  expect(check(outcome.evidence)).toEqual([]);
  expect(outcome.surprises).toEqual([]);
  expect(outcome.evidence.told.endings.length).toBeGreaterThanOrEqual(ORDERS);
  expect(Object.keys(outcome.faults).sort()).toEqual([...FAULT_NAMES].sort());
});

describe('the checker notices', () => {
  const callTo = (name: string, { received }: Evidence) =>
    received.calls.find(({ tool }) => tool === name);

  test.each<[string, string, (evidence: Evidence) => unknown]>([
    ['a run that never ended', 'lost', ({ told }) => told.endings.pop()],
    ['an end that no webhook told of', 'lost', ({ received }) => received.completions.clear()],
    [
      'an accepted vote that left no trace',
      'lost',
      ({ told }) => told.votes.push({ ...told.votes[0], holdId: 'other', answer: 'accepted' }),
    ],
    [
      'a call that a completed run left out',
      'lost',
      ({ told }) => told.starts.forEach(({ tools }) => tools.push('other')),
    ],
    [
      'an accepted cancel that left no trace',
      'lost',
      ({ told }) =>
        told.starts.forEach(({ changes }) =>
          changes.push({ type: 'cancelled', answer: 'accepted' }),
        ),
    ],
    [
      'a write sent again although a person said that it had happened',
      'doubled',
      ({ told, received }) => {
        const once = ({ order }) => !told.votes.some((vote) => vote.order === order);
        const mail = received.calls.find((call) => call.tool === 'mail' && once(call));
        const said = { kind: 'IN_DOUBT', approved: true, hasResult: true, answer: 'accepted' };
        told.votes.push({ ...told.votes[0], ...mail, ...said });
        received.calls.push(mail);
      },
    ],
    [
      'a write that arrived again',
      'doubled',
      (evidence) => evidence.received.calls.push(...Array(9).fill(callTo('mail', evidence))),
    ],
    [
      'a refund that arrived before its votes',
      'unapproved',
      (evidence) => (callTo('refund', evidence).at = 0),
    ],
    [
      'a refund of another amount than was approved',
      'unapproved',
      (evidence) => (callTo('refund', evidence).arguments = { amount: 1 }),
    ],
    [
      'a call that no journal knows',
      'unrecorded',
      (evidence) => (callTo('lookup', evidence).key = 'other'),
    ],
    ['an export that was cut short', 'unverified', ({ exported }) => exported.pop()],
    [
      'an amount that was changed in the record',
      'unverified',
      (evidence) =>
        (evidence.exported = evidence.exported.map((line) => line.replace(':2000', ':2'))),
    ],
  ])('%s', (_, kind, doctor) => {
    const { told, received, exported, publicKey } = outcome.evidence;
    const copy = JSON.parse(JSON.stringify({ told, received, exported, publicKey }));
    copy.received.completions = new Set(received.completions);
    expect(check(copy)).toEqual([]);

    doctor(copy);
    expect(check(copy).map((finding) => finding.kind)).toContain(kind);
  });
});
