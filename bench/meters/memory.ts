import { readFileSync, writeFileSync } from 'node:fs';

function megabytes(pid: number, field: string): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(`^${field}:\\s*(\\d+) kB`, 'm').exec(status)?.[1]) / 1024;
}

/** The most that has been resident since the process began. */
export const peakMegabytes = (pid: number) => megabytes(pid, 'VmHWM');

export const residentMegabytes = (pid: number) => megabytes(pid, 'VmRSS');

/** How far the processes' peaks rise above where they stood before `work`. */
export async function peakRiseMegabytes(pids: number[], work: () => Promise<unknown>) {
  const totalPeak = () => pids.reduce((sum, pid) => sum + peakMegabytes(pid), 0);
  // Linux takes "5" to mean that the peak starts again from the present size.
  for (const pid of pids) writeFileSync(`/proc/${pid}/clear_refs`, '5');
  const before = totalPeak();
  await work();
  return totalPeak() - before;
}
