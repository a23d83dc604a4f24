import { setTimeout as sleep } from 'node:timers/promises';
import type { Env, Holdpoint } from '../support/processes';
import type { Stack } from '../support/stack';

export type Role = 'api' | 'worker';

export interface FleetOptions {
  size: Record<Role, number>;
  env: Env;
}

/** Keeps a number of APIs and workers running, as a supervisor would. */
export async function startFleet(stack: Stack, { size, env }: FleetOptions) {
  /** The output of each process that ended although nobody had signalled it. */
  const casualties: string[] = [];
  let isStopping = false;

  const start = (role: Role): Promise<Holdpoint> =>
    role === 'api' ? stack.startApi(env) : stack.startWorker(env);

  async function supervise(role: Role, first: Holdpoint) {
    for (let child: Holdpoint | undefined = first; !isStopping;) {
      const outcome = await child?.exited;
      if (outcome?.code) casualties.push(`${role}: ${child?.output().slice(-2000)}`);
      // A start fails while PostgreSQL is down.
      if (!isStopping) child = await start(role).catch(() => sleep(200, undefined));
    }
  }

  const roles = (['api', 'worker'] as const).flatMap((role) => Array<Role>(size[role]).fill(role));
  await Promise.all(roles.map(async (role) => void supervise(role, await start(role))));
  return { casualties, release: () => void (isStopping = true) };
}
