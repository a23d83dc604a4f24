import { z } from 'zod';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const UNITS: [RegExp, number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|weeks?)$/, 7 * DAY],
];

const TERM = /(\d{1,12}(?:\.\d{1,6})?)\s*([a-z]+)\s*/gy;

const ADVICE = 'must be a duration with a unit, such as 500ms, 30s, 5m or 1h30m';

/** `90s`, `1h30m` or `5 minutes`, in milliseconds. A bare number could mean either, so is refused. */
export function durationUpTo(days: number) {
  const tooLong = `must be at most ${days === 1 ? '24h' : `${days}d`}`;
  return z
    .string({ error: ADVICE })
    .transform(toMilliseconds)
    .pipe(
      z
        .number({ error: ADVICE })
        .min(1, 'must be at least 1ms')
        .max(days * DAY, tooLong),
    );
}

export const duration = durationUpTo(1);

export function formatDuration(milliseconds: number): string {
  const units = Object.entries({ d: DAY, h: HOUR, m: MINUTE, s: SECOND });
  const [unit, length] = units.find(([, length]) => milliseconds % length === 0) ?? ['ms', 1];
  return `${milliseconds / length}${unit}`;
}

function toMilliseconds(typed: string): number {
  const text = typed.trim().toLowerCase();
  let total = 0;
  let length = 0;
  for (const [term, amount, unit = ''] of text.matchAll(TERM)) {
    total += Number(amount) * (UNITS.find(([spelling]) => spelling.test(unit))?.[1] ?? NaN);
    length += term.length;
  }
  return length === text.length ? Math.round(total) : NaN;
}
