import { fold, type RunState } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';

/** A run as far as its row tells of it, for when its record is erased or damaged. */
export function blankState(run: RunEntity): RunState {
  return fold([
    {
      type: 'started',
      user: { id: run.userId, email: '', role: 'MEMBER', groups: [] },
      conversationId: run.conversationId,
      turn: run.turn ?? 1,
      model: run.model,
      agent: { name: run.agentName, version: run.agentVersion },
      message: '',
    },
  ]);
}
