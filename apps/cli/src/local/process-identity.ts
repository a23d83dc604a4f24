import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** Pids are reused, so a process that a file remembers is known by its start time too. */
export interface ProcessIdentity {
  pid: number;
  started: string | undefined;
}

export function identify(pid: number): ProcessIdentity {
  return { pid, started: startTime(pid) };
}

export function isRunning({ pid, started }: ProcessIdentity): boolean {
  return started !== undefined && startTime(pid) === started;
}

function startTime(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    const ps = spawnSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], { env: { TZ: 'UTC' } });
    return ps.status === 0 ? ps.stdout.toString().trim() : undefined;
  }
  try {
    // The fields after the command's name, as proc(5) lists them: the state is 3, the start 22.
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    return undefined;
  }
}
