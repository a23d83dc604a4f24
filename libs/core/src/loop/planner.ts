import type { Attempt, Delegated, Entry, Held } from '../journal/entry';
import { isRuling, type PlanCheck } from '../journal/journal';
import { type Call, callOf, type RunState } from '../state/run-state';
import { KnownWrites } from '../writes/known-writes';
import { listWantedMarks } from '../writes/run-writes';
import type { Action } from './action';
import { isGuarded, listInfluences } from './admit-call';
import type { Turn } from './agent';
import { nextAction } from './next-action';
import type { Piecewise } from './pacing';
import { findTool } from './plan-call';

/**
 * Plans as if no other run had made the same calls, which is nearly always so and costs no query.
 * A commit that finds such runs shows them to the planner, which plans with them from then on.
 */
export class Planner {
  constructor(private turn: Turn) {}

  plan(state: RunState): Piecewise<Action> {
    return nextAction(this.turn, state);
  }

  /** Undefined where no other run could overturn these entries. */
  toCheck(entries: Entry[], state: RunState): PlanCheck | undefined {
    const calls = entries.filter(isRuling).flatMap((entry) => this.findExposedCall(entry, state));
    if (calls.length === 0) return undefined;
    return {
      listMarks: () => listWantedMarks(state),
      learn: (relatives) => {
        const before = this.describeInfluences(calls, state);
        this.turn = { ...this.turn, relatives };
        return before === this.describeInfluences(calls, state) ? 'holds' : 'overturned';
      },
    };
  }

  /** A read repeats nothing, but another run's denial binds it if a rule names it. */
  private findExposedCall(entry: Attempt | Delegated | Held, state: RunState): Call | [] {
    if (entry.callId === undefined) return [];
    const { turn } = this;
    const call = callOf(state, entry.callId);
    const isRead = entry.type === 'attempt' && entry.effect === 'read';
    return isRead && !isGuarded({ turn, call, tool: findTool(turn, call) }) ? [] : call;
  }

  private describeInfluences(calls: Call[], state: RunState): string {
    const { turn } = this;
    const known = new KnownWrites(turn, state);
    const influences = calls.map((call) => {
      const tool = findTool(turn, call);
      return tool && listInfluences({ turn, state, known, call, tool, args: call.arguments ?? {} });
    });
    return JSON.stringify(influences);
  }
}
