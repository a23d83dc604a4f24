import { toDeliveryOutcome } from './webhook-sender';

test('a receiver that keeps failing is tried at growing intervals for over a day, then given up', () => {
  const settlements = Array.from({ length: 11 }, (_, at) =>
    toDeliveryOutcome({ statusCode: 500 }, at + 1),
  );
  expect(settlements.pop()).toEqual({ status: 'FAILED' });
  const pauses = settlements.map(({ retryInSeconds = NaN }) => retryInSeconds);
  expect(pauses).toEqual(pauses.toSorted((a, b) => a - b));
  expect(pauses.reduce((sum, pause) => sum + pause)).toBeGreaterThan(24 * 3600);
});

test.each([
  ['seconds', () => '120', 120],
  ['a date', () => new Date(Date.now() + 601_000).toUTCString(), 599],
  ['less than the usual pause', () => '0', 5],
  ['a date in the past', () => new Date(0).toUTCString(), 5],
  ['more than 12 hours', () => '9'.repeat(400), 12 * 3600],
  ['nonsense', () => 'soon', 5],
])('a Retry-After of %s', (_, header, seconds) => {
  const { retryInSeconds } = toDeliveryOutcome({ statusCode: 429, retryAfter: header() }, 2);
  expect(retryInSeconds).toBeGreaterThanOrEqual(seconds);
  expect(retryInSeconds).toBeLessThan(seconds * 1.11);
});
