import { Refusal } from '@holdpoint/core';

const DAY_MS = 86_400_000;
/** Every zone's offset is a multiple of this, and less than 64 of them. */
const QUARTER_MS = 900_000;

interface CalendarDay {
  /** Such as 2030-01-31. */
  date: string;
  startsAt: Date;
}

/**
 * The days up to and including today, oldest first. PostgreSQL could cut them too, but many of its
 * builds lack names that browsers still report, such as Asia/Calcutta.
 */
export function listCalendarDays(count: number, timeZone: string, now: number): CalendarDay[] {
  const dateAt = createDateFormatter(timeZone);
  const today = Date.parse(dateAt(now));
  return Array.from({ length: count }, (_, index) => {
    const utcMidnight = today - (count - 1 - index) * DAY_MS;
    const date = new Date(utcMidnight).toISOString().slice(0, 10);
    // A search, because a change of clocks can skip midnight.
    let before = utcMidnight - 64 * QUARTER_MS;
    for (let step = 64 * QUARTER_MS; step >= QUARTER_MS; step /= 2) {
      if (dateAt(before + step) < date) before += step;
    }
    return { date, startsAt: new Date(before + QUARTER_MS) };
  });
}

function createDateFormatter(timeZone: string): (time: number) => string {
  try {
    // Swedish writes dates as ISO 8601 does.
    const format = new Intl.DateTimeFormat('sv', { timeZone });
    return (time) => format.format(time);
  } catch {
    throw new Refusal('INVALID', 'timeZone must be the name of a zone, such as Europe/Berlin.');
  }
}
