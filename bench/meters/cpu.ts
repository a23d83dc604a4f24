import { readdirSync, readFileSync } from 'node:fs';

/** Linux reports these times in hundredths of a second, whatever its own tick. */
const MS_PER_TICK = 10;

interface ProcessTime {
  pid: number;
  parent: number;
  ticks: number;
}

function readProcess(pid: number): ProcessTime[] {
  try {
    // The name, in brackets, may hold spaces. The fields after it are counted from the state.
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const ticks = fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
    return [{ pid, parent: Number(fields[1]), ticks }];
  } catch {
    return [];
  }
}

/** User and system time of these processes and all their descendants, the ended ones too. */
export function cpuMs(roots: number[]): number {
  const all = readdirSync('/proc').map(Number).filter(Number.isInteger).flatMap(readProcess);
  const sum = (processes: ProcessTime[]): number =>
    processes.reduce(
      (total, { pid, ticks }) => total + ticks + sum(all.filter(({ parent }) => parent === pid)),
      0,
    );
  return sum(all.filter(({ pid }) => roots.includes(pid))) * MS_PER_TICK;
}
