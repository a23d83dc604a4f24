import { createDatabase } from '../test/support/database';
import { startTestPostgres, startTestRedis } from '../test/support/servers';
import { waitFor } from '../test/support/wait-for';
import type { Figures } from './measures';
import { cpuMs } from './meters/cpu';
import { durableVersion } from './meters/database';
import type { Api, Deployment, System } from './system';
import { World } from './world/world';

export interface Trial {
  world: World;
  deployment: Deployment;
  databaseUrl: string;
  redisUrl: string;
  /** So far, of the system, PostgreSQL and Redis. */
  cpuMs(): number;
  /** Resolves when the system itself reports every task so far as completed. */
  allCompleted(): Promise<unknown>;
}

export type Workload = (trial: Trial) => Promise<Figures>;

/** A workload that measures Holdpoint's API itself. */
export function onApi(workload: (trial: Trial, api: Api) => Promise<Figures>): Workload {
  return (trial) => {
    if (!trial.deployment.api) throw new Error('This workload runs on Holdpoint only.');
    return workload(trial, trial.deployment.api);
  };
}

/** One workload on one system, with new servers, so that no trial inherits from another. */
export async function runTrial(system: System, workload: Workload) {
  const cleanUps: (() => Promise<unknown>)[] = [];
  try {
    const postgres = await startTestPostgres();
    cleanUps.push(postgres.remove);
    const redis = await startTestRedis();
    cleanUps.push(redis.remove);
    const world = await World.start();
    cleanUps.push(() => world.stop());

    const databaseUrl = await createDatabase(postgres.url);
    const deployment = await system.deploy({
      databaseUrl,
      redisUrl: redis.url,
      worldUrl: world.url,
    });
    cleanUps.push(() => deployment.stop());
    const postgresVersion = await durableVersion(databaseUrl);

    const isCompleted = async () => (await deployment.countCompleted()) === world.taskCount;
    const figures = await workload({
      world,
      deployment,
      databaseUrl,
      redisUrl: redis.url,
      cpuMs: () => cpuMs([...deployment.pids(), postgres.pid(), redis.pid()]),
      allCompleted: () => waitFor(isCompleted, { intervalMs: 10 }),
    });
    await world.checkCalls();
    return { figures, postgresVersion };
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
