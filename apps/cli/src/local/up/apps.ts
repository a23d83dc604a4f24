import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { LocalSettings } from '@holdpoint/config';
import { type App, resolveAppEntry } from '../app-entry';
import type { ServiceHost } from './services';
import { type Service, supervise } from './supervise';

const EAGER_WORKER = join(__dirname, '../watch/worker-main.js');

interface Plan {
  variables: NodeJS.ProcessEnv;
  forApi?: NodeJS.ProcessEnv;
  workers: number;
  /** Whether a worker loads its agents' code before it serves. */
  isEager?: boolean;
}

const SERVING = /^Holdpoint \w+ ready\b/;

/** The API and the workers, kept running until the lifetime ends. */
export class Apps {
  private readonly running = new Set<Promise<Service>>();
  private api: Promise<Service>[] = [];
  private workers: Promise<Service>[] = [];

  constructor(
    private readonly settings: LocalSettings,
    private readonly plan: Plan,
    private readonly keeper: ServiceHost,
  ) {}

  async start(): Promise<{ apiPid: number; workerPids: number[] }> {
    this.keeper.lifetime.defer(() => this.stop([...this.running]));
    const api = this.startApi();
    this.api = [api];
    this.workers = this.startWorkers();
    const [{ pid }, ...workers] = await Promise.all([api, ...this.workers]);
    return { apiPid: pid, workerPids: workers.map((worker) => worker.pid) };
  }

  /** The old ones stay until the new ones serve, unless they hold ports that those need. */
  async replaceWorkers(): Promise<void> {
    if (this.settings.workerPort) await this.stop(this.workers);
    const next = this.startWorkers();
    try {
      await Promise.all(next);
    } catch (error) {
      await this.stop(next);
      throw error;
    }
    const previous = this.workers;
    this.workers = next;
    await this.stop(previous);
  }

  async replaceApi(): Promise<void> {
    await this.stop(this.api);
    this.api = [this.startApi()];
    await Promise.all(this.api);
  }

  private startApi(): Promise<Service> {
    return this.keep('The API', 'api', resolveAppEntry('api'), this.plan.forApi);
  }

  private startWorkers(): Promise<Service>[] {
    const { workerPort } = this.settings;
    const entry = this.plan.isEager ? EAGER_WORKER : resolveAppEntry('worker');
    return Array.from({ length: this.plan.workers }, (_, index) => {
      const own = workerPort ? { HOLDPOINT_WORKER_PORT: `${workerPort + index}` } : {};
      return this.keep('A worker', 'worker', entry, own);
    });
  }

  private keep(name: string, app: App, entry: string, own?: NodeJS.ProcessEnv): Promise<Service> {
    const { lifetime, report, log } = this.keeper;
    const env = { ...this.plan.variables, ...own };
    const start = (signal: AbortSignal) => startApp({ app, entry }, env, signal, log);
    const service = supervise(name, start, { signal: lifetime.signal, report });
    this.running.add(service);
    return service;
  }

  private async stop(services: Promise<Service>[]): Promise<void> {
    await Promise.allSettled(services.map(async (service) => (await service).stop()));
    for (const service of services) this.running.delete(service);
  }
}

/** Resolves once the app serves. It stops by itself if this process dies and closes the channel. */
async function startApp(
  { app, entry }: { app: App; entry: string },
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
  log?: number,
): Promise<Service> {
  signal.throwIfAborted();
  const child = spawn(process.execPath, [entry], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', log ?? 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGTERM');
    await exited;
  };

  const serving = new Promise<true>((resolve) => {
    createInterface(child.stdout as Readable).on('line', (line) => {
      if (SERVING.test(line)) resolve(true);
      else if (log === undefined) console.log(line);
      else writeSync(log, `${line}\n`);
    });
  });
  const giveUp = () => child.kill('SIGTERM');
  signal.addEventListener('abort', giveUp);
  const serves = await Promise.race([serving, exited.then(() => false)]);
  signal.removeEventListener('abort', giveUp);

  if (serves) return { pid: Number(child.pid), exited, stop };
  signal.throwIfAborted();
  throw new Error(`The ${app === 'api' ? 'API' : app} could not start.`);
}
