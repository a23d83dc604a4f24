import { listCalendarDays } from './calendar-days';

test.each([
  ['UTC', '2026-03-01T00:00Z', '2026-02-28T00:00Z', '2026-03-01T00:00Z'],
  ['Asia/Calcutta', '2026-03-01T19:00Z', '2026-02-28T18:30Z', '2026-03-01T18:30Z'],
  ['Pacific/Kiritimati', '2026-03-01T09:59Z', '2026-02-27T10:00Z', '2026-02-28T10:00Z'],
  ['Europe/Berlin', '2026-03-30T12:00Z', '2026-03-28T23:00Z', '2026-03-29T22:00Z'],
  ['America/Sao_Paulo', '2018-11-05T12:00Z', '2018-11-04T03:00Z', '2018-11-05T02:00Z'],
])('in %s at %s, yesterday began at %s and today at %s', (zone, now, ...starts) => {
  const days = listCalendarDays(2, zone, Date.parse(now));
  expect(days.map(({ startsAt }) => startsAt)).toEqual(starts.map((start) => new Date(start)));
});
