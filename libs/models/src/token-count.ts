/** The sum of a provider's counts, of which any may be missing or nonsense. */
export function tokenCount(...counts: unknown[]): number {
  const sum = counts.reduce<number>(
    (total, count) => (typeof count === 'number' && count > 0 ? total + count : total),
    0,
  );
  return sum < 2 ** 31 ? Math.round(sum) : 0;
}
