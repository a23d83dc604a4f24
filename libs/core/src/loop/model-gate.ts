import type { Journal } from '../journal/journal';
import { LONGEST_PAUSE_MS, pause } from './backoff';

/** The limits that a run shares with other runs. */
export interface ModelGate {
  isAtMonthlyLimit(): Promise<boolean>;
  /** How long the backend must still be left alone by this run. 0 admits one call. */
  takeTurn(): Promise<number>;
  /** Reports a rate limit. False when another run's call had already paused the backend. */
  pauseBackend(retryAfterMs?: number): Promise<boolean>;
}

/** Whether the model may be called now. If not, the run has waited, or was brought to rest. */
export async function passGate(
  gate: ModelGate,
  journal: Journal,
  signal: AbortSignal,
): Promise<boolean> {
  if (await gate.isAtMonthlyLimit()) {
    journal.stage({ type: 'suspended', suspension: { reason: 'MONTHLY_LIMIT', missing: [] } });
    await journal.commit({ status: 'SUSPENDED' });
    return false;
  }
  const delayMs = await gate.takeTurn();
  if (delayMs === 0) return true;
  if (delayMs > LONGEST_PAUSE_MS) {
    journal.stage({ type: 'handed_back', awaitsBackend: true });
    await journal.commit({ status: 'PENDING', delayMs });
  } else {
    await pause(delayMs, signal);
  }
  return false;
}
