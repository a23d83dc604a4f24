import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import type { Figures } from '../measures';
import { residentMegabytes } from '../meters/memory';
import { onApi, type Trial } from '../trial';
import { countRuns, medianMs, readInbox } from './queries';
import { allAtRest, copyRun, holdRun, settle } from './seed';
import { newestWorker } from './workers';

const SIZES = { Small: 10_000, Large: 100_000 };
const IDLE_SECONDS = 8;
/** These go through the worker and Redis. The rest are copies. */
const REAL_RUNS = 100;

async function keysIn(redisUrl: string): Promise<number> {
  const redis = new Redis(redisUrl);
  return redis.dbsize().finally(() => redis.disconnect());
}

/** The CPU time includes PostgreSQL's, which is where a sweep that read waiting runs would show. */
async function whileIdle(trial: Trial) {
  await settle(trial.databaseUrl);
  const before = trial.cpuMs();
  await sleep(IDLE_SECONDS * 1000);
  return {
    cpu: (trial.cpuMs() - before) / IDLE_SECONDS,
    megabytes: residentMegabytes(newestWorker(trial)),
    keys: await keysIn(trial.redisUrl),
  };
}

/** An idle system and its inbox, with many runs that wait for approval. */
export const waiting = onApi(async (trial, api) => {
  const { databaseUrl: url } = trial;
  const holdMany = () => Promise.all(Array.from({ length: REAL_RUNS }, () => holdRun(trial)));
  const bystander = { ...api, token: (await api.addMember()).token };
  await Promise.all((await holdMany()).map(({ finish }) => finish()));
  await allAtRest(url);
  const none = await whileIdle(trial);

  const figures: Figures = { idleCpu: none.cpu, idleMegabytes: none.megabytes };
  const original = await holdRun(trial);
  const held = [original, ...(await holdMany())];
  let from = held.length + 1;
  for (const size of ['Small', 'Large'] as const) {
    await copyRun(url, original.runId, {
      from,
      to: SIZES[size],
      at: `real.created_at + n * interval '1 millisecond'`,
      columns: { expires_at: `at + interval '1 day'` },
    });
    from = SIZES[size] + 1;
    const idle = await whileIdle(trial);
    figures[`waitingCpu${size}`] = idle.cpu;
    figures[`waitingMegabytes${size}`] = idle.megabytes;
    figures[`waitingKeys${size}`] = idle.keys - none.keys;
    figures[`fullInbox${size}`] = await medianMs(() => readInbox(api, 50));
    figures[`emptyInbox${size}`] = await medianMs(() => readInbox(bystander, 0));
    figures[`inboxCount${size}`] = await medianMs(() => countRuns(api, '{ awaitingMe: true }'));
  }
  await Promise.all(held.map(({ finish }) => finish()));
  return figures;
});
