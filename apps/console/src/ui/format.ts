const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
] as const;

const EITHER = new Intl.ListFormat('en', { type: 'disjunction' });

/** "a, b, or c" */
export function formatEither(choices: string[]): string {
  return EITHER.format(choices);
}

export function formatDuration(ms: number): string {
  const unit = UNITS.find(([, size]) => ms >= size);
  if (!unit) return `${Math.round(ms)} ms`;
  const [name, size] = unit;
  return `${(ms / size).toLocaleString('en', { maximumFractionDigits: ms < 10 * size ? 1 : 0 })} ${name}`;
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const [size, unit] = bytes < 1024 ** 2 ? [bytes / 1024, 'KiB'] : [bytes / 1024 ** 2, 'MiB'];
  return `${size.toLocaleString('en', { maximumFractionDigits: 1 })} ${unit}`;
}

export function formatUsd(usd: number): string {
  const digits = usd > 0 && usd < 1 ? 4 : 2;
  return `$${usd.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: digits })}`;
}

export function formatCount(count: number, noun?: string): string {
  const number = count.toLocaleString('en');
  return noun ? `${number} ${noun}${count === 1 ? '' : 's'}` : number;
}

export function formatDate(at: string): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
}

/** "5 min ago" or "in 3 h". */
export function formatDistance(at: string, now: number): string {
  const ms = Date.parse(at) - now;
  const unit = UNITS.find(([, size]) => Math.abs(ms) >= size);
  if (!unit || (ms < 0 && ms > -10_000)) return 'just now';
  const amount = `${Math.floor(Math.abs(ms) / unit[1])} ${unit[0]}`;
  return ms < 0 ? `${amount} ago` : `in ${amount}`;
}
