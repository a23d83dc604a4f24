import { readFileSync } from 'node:fs';

function megabytes(pid: number, field: string): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(`^${field}:\\s*(\\d+) kB`, 'm').exec(status)?.[1]) / 1024;
}

/** The most that has been resident since the process began. */
export const peakMegabytes = (pid: number) => megabytes(pid, 'VmHWM');

export const residentMegabytes = (pid: number) => megabytes(pid, 'VmRSS');
