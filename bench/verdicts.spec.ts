import type { Target } from './targets';
import { judge } from './verdicts';

const rounds = (...values: number[]) => values.map((runsPerSecond) => ({ runsPerSecond }));
const faster: Target = {
  measure: 'runsPerSecond',
  over: 'DBOS',
  bound: 'at least',
  must: 1.5,
  aim: 3,
};

it.each([
  [[149, 149, 900], 'MISSED'],
  [[10, 150, 150], 'met'],
  [[10, 300, 300], 'aim met'],
])('judges %j against 100 by the median: %s', (own, outcome) => {
  expect(judge([faster], rounds(...own), rounds(100, 100, 100))).toMatchObject([{ outcome }]);
});

it('divides figures of the same round', () => {
  expect(judge([faster], rounds(100, 400), rounds(50, 100))).toMatchObject([{ values: [2, 4] }]);
});

it('divides by another measure, even one from another trial', () => {
  const target: Target = { measure: 'startMs', over: 'approvalMs', bound: 'at most', must: 2 };
  expect(judge([target], [{ approvalMs: 4 }, { startMs: 10 }], [])).toMatchObject([
    { values: [2.5], outcome: 'MISSED' },
  ]);
});

it.each([7.1, NaN])('misses a limit of 7 when one round gives %d', (worst) => {
  const target: Target = { measure: 'recoverySeconds', bound: 'at most', must: 7 };
  const trials = [5, worst, 5].map((recoverySeconds) => ({ recoverySeconds }));
  expect(judge([target], trials, [])).toMatchObject([{ outcome: 'MISSED' }]);
});

it('says so when DBOS did not run, and nothing when the workload did not', () => {
  expect(judge([faster], rounds(300), [])).toMatchObject([{ outcome: 'not compared' }]);
  expect(judge([faster], [], [])).toEqual([]);
});
