import { valuesOf, type Figures } from './measures';
import { median } from './statistics';
import type { Target } from './targets';

export interface Verdict {
  target: Target;
  /** One for each round. */
  values: number[];
  outcome: 'aim met' | 'met' | 'MISSED' | 'not compared';
}

/** A target whose workload did not run gets no verdict. */
export function judge(targets: Target[], holdpoint: Figures[], dbos: Figures[]): Verdict[] {
  return targets.flatMap((target): Verdict[] => {
    const { measure, over } = target;
    const own = valuesOf(measure, holdpoint);
    if (own.length === 0) return [];
    // A limit has to hold in every round. A ratio has the noise of two trials, so its median counts.
    if (!over) return [{ target, values: own, outcome: outcomeOf(target, own) }];

    const others = over === 'DBOS' ? valuesOf(measure, dbos) : valuesOf(over, holdpoint);
    if (others.length === 0) return [{ target, values: [], outcome: 'not compared' }];
    const values = own.map((value, round) => value / (others[round] ?? NaN));
    return [{ target, values, outcome: outcomeOf(target, [median(values)]) }];
  });
}

function outcomeOf({ bound, must, aim }: Target, values: number[]): Verdict['outcome'] {
  const meets = (limit: number) =>
    values.every((value) => (bound === 'at most' ? value <= limit : value >= limit));
  if (!meets(must)) return 'MISSED';
  return aim !== undefined && meets(aim) ? 'aim met' : 'met';
}
