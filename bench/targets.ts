import { valuesOf, type Figures, type Measure } from './measures';

const TARGETS: { measure: Measure; under: number }[] = [
  { measure: 'writesPerRun', under: 5 },
  { measure: 'commitsPerRun', under: 5 },
  // Linear growth gives 10 and quadratic 100. The margin is for tables that grow by pages.
  { measure: 'storageGrowth', under: 13 },
  { measure: 'recoverySeconds', under: 7 },
  { measure: 'streamsMegabytes', under: 300 },
  { measure: 'slowFirstTokenMs', under: 100 },
  // Each is owed 8 MB. The margin is for a socket's buffer and for garbage not yet collected.
  { measure: 'stalledMegabytes', under: 1 },
  { measure: 'commandMs', under: 300 },
];

export type Verdict = ReturnType<typeof judge>[number];

/** A target has to hold in every round. One whose workload did not run gets no verdict. */
export function judge(trials: Figures[]) {
  return TARGETS.flatMap(({ measure, under }) => {
    const values = valuesOf(measure, trials);
    const worst = Math.max(...values);
    return values.length === 0 ? [] : [{ measure, under, worst, holds: worst < under }];
  });
}
