import type { ChainOwner, Entry, Result } from '@holdpoint/core';
import { retryWhileDatabaseIsDown } from '@holdpoint/database';
import { RunStore } from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';

/** The one thing that a worker may write to a run that it has lost: what its calls returned. */
@Injectable()
export class LateResults {
  constructor(private readonly locks: RunStore) {}

  async append(run: ChainOwner, results: Result[]): Promise<void> {
    await retryWhileDatabaseIsDown(() =>
      this.locks.with(run, async (locked) => {
        if (locked.run.erasedAt) return;
        const entries = await locked.entries();
        const late = results
          .filter((result) => !entries.some((entry) => answersSameAttempt(entry, result)))
          .map((result): Result => ({ ...result, late: true }));
        if (late.length > 0) await locked.append(late);
      }),
    );
  }
}

function answersSameAttempt(entry: Entry, { callId, attempt }: Result): boolean {
  return entry.type === 'result' && entry.callId === callId && entry.attempt === attempt;
}
