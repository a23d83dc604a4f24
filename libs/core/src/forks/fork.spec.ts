import { NO_USAGE } from '../agent/usage';
import { getPast } from '../context/conversation-history';
import { EventProjector } from '../events/event-projector';
import { fold } from '../state/fold';
import { forkOf, listInheritedTurns } from './fork';

const start = { type: 'started', turn: 1, model: 'm', message: 'Hello' };
const step = { type: 'step', text: 'Hi.', calls: [], usage: NO_USAGE };

function forkStart(afterStep, hasMessage) {
  const source = { runId: 'a', state: fold([start, step, { type: 'completed' }]), earlier: [] };
  return { ...start, fork: forkOf(source, { afterStep, hasMessage, to: start }) };
}

test('a copied message that passed an input rule stays in the history without its answer', () => {
  const started = forkStart(0, true);
  const agent = { rules: [{ on: 'input' }], history: 'shared' };
  const { turns } = getPast({ agent, earlier: listInheritedTurns(started) }, fold([started]));
  expect(turns.map((turn) => turn.start.message)).toEqual(['Hello']);
});

test('a fork at the final answer streams that answer', () => {
  const entries = [forkStart(1, false), { type: 'completed' }];
  const events = new EventProjector().push({ at: 0, entries });
  expect(events.map(({ type, payload }) => [type, payload.text])).toEqual([
    ['user_message', 'Hello'],
    ['text_delta', 'Hi.'],
    ['response_completed', 'Hi.'],
  ]);
});
