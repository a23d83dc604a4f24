import { formatDuration } from '../ui/format';
import { useClock } from '../ui/time';

/** How long a run took, or has taken so far. */
export function Elapsed({ run }: { run: { createdAt: string; finishedAt: string | null } }) {
  return useClock((now) => {
    const end = run.finishedAt ? Date.parse(run.finishedAt) : now;
    return formatDuration(Math.max(0, end - Date.parse(run.createdAt)));
  });
}
