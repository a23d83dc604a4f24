import type { Journal } from '../journal/journal';
import type { Turn } from './agent';
import { askModel } from './ask-model';
import { callTools } from './call-tools';
import { nextAction } from './next-action';

/**
 * Takes a claimed run as far as it can go, until it rests or is lost. An abort of `stop` drops the
 * model's stream, lets calls in flight finish, and hands the run back.
 */
export async function activate(turn: Turn, journal: Journal, stop: AbortController): Promise<void> {
  while (journal.isOpen) {
    const action = nextAction(turn, journal.state);
    if (action.kind === 'record') {
      journal.stage(...action.entries);
    } else if (action.kind === 'rest') {
      await journal.commit(action.rest);
    } else if (stop.signal.aborted) {
      await journal.handBack();
    } else if (action.kind === 'ask_model') {
      await askModel(turn, journal, stop);
    } else {
      await callTools(turn, journal, action.attempts);
    }
  }
}
