import { randomUUID } from 'node:crypto';
import { agentFile } from '../../support/agent-file';
import { startModelServer } from '../../support/model-server';
import { runsOf } from '../../support/runs';
import { type StackOptions, startStack } from '../../support/stack';
import { startToolServer } from '../../support/tool-server';
import { waitFor } from '../../support/wait-for';
import { Gate } from './gate';

/** A scene starts several processes in a row, which is slow on a busy machine. */
export const SCENE_TIMEOUT_MS = 240_000;

const LEASE_MS = 1000;

/** For the worker that a test will kill or freeze. While it is alone, nobody can take its runs. */
export const SHORT_LEASE = { HOLDPOINT_LEASE_MS: String(LEASE_MS) };
/** For every other worker, so that a slow machine never costs it a run. */
const LONG_LEASE = { HOLDPOINT_LEASE_MS: '120000' };

const TOOLS = {
  read: { effect: 'read' },
  idempotent: { effect: 'idempotent' },
  write: {},
  guarded: { approval: 'required' },
};

/** A tool's answer, the whole of the model's first answer, or the end of its last. */
type Point = keyof typeof TOOLS | 'model' | 'stream';

interface Plot {
  /** The tools that the model calls in each step, before it answers "Done." */
  steps?: string[][];
  stopAt?: Point[];
  agent?: string;
}

interface SceneOptions extends Omit<StackOptions, 'agents' | 'env'> {
  /** Further agents, each with one function tool of the same name, by its module's source. */
  functions?: Record<string, string>;
}

export type Scene = Awaited<ReturnType<typeof startScene>>;
export type SceneRun = Awaited<ReturnType<Scene['start']>>;

/** A stack whose runs stop at chosen points, so that a fault lands exactly there. */
export async function startScene({ functions = {}, ...options }: SceneOptions = {}) {
  const plots = new Map<string, { steps: string[][]; gates: Map<string, Gate> }>();
  const pass = (label: string, point: string) => plots.get(label)?.gates.get(point)?.pass();

  const model = await startModelServer(async ({ userMessage: label, step }) => {
    if (step === 0) await pass(label, 'model');
    const names = plots.get(label)?.steps[step];
    if (!names) return { text: 'Done.', stall: pass(label, 'stream') };
    return { calls: names.map((name) => ({ name, arguments: { label } })) };
  });
  const answer = (name: string) => async (call: { body: { label: string } }) => {
    await pass(call.body.label, name);
    return `${name} done`;
  };
  const tools = await startToolServer(
    Object.fromEntries(Object.keys(TOOLS).map((name) => [name, answer(name)])),
  );

  const agents: Record<string, string> = {
    'clerk.json': agentFile('clerk', { model, tools }, TOOLS),
  };
  for (const [name, source] of Object.entries(functions)) {
    const tool = { type: 'function', module: `./${name}.js`, description: name, effect: 'read' };
    agents[`${name}.json`] = agentFile(name, { model }, { [name]: tool });
    agents[`${name}.js`] = source;
  }
  const stack = await startStack({ workers: 0, ...options, agents, env: LONG_LEASE });
  const member = await stack.addMember();
  const runs = runsOf(member);

  function plan({ steps = [], stopAt = [] }: Plot) {
    const label = randomUUID();
    const gates = new Map<string, Gate>(stopAt.map((point) => [point, new Gate()]));
    plots.set(label, { steps, gates });
    return { label, gates };
  }

  async function start(plot: Plot = {}, through = runs) {
    const { label, gates } = plan(plot);
    const { id } = await through.start(plot.agent ?? 'clerk', label);
    const gate = (point: Point) => gates.get(point) as Gate;
    const requests = () => model.requests.filter(({ userMessage }) => userMessage === label);
    return {
      id,
      gate,
      requests,
      reached: (point: Point, times = 1) => waitFor(() => gate(point).arrivals >= times),
      release: () => gates.forEach((each) => each.open()),
      /** The idempotency key of each call that arrived at this tool. */
      keys: (tool: string) =>
        tools
          .callsTo(tool)
          .filter(({ body }) => body.label === label)
          .map(({ headers }) => headers['idempotency-key']),
      resultsSeenByModel: () => requests().at(-1)?.results,
      get: () => runs.get(id),
      until: (status: string) => runs.until(id, status),
      row: async () => (await stack.sql('SELECT * FROM runs WHERE id = $1', [id]))[0],
    };
  }

  return {
    stack,
    member,
    runs,
    start,
    /** Starts a run, and resolves once it waits at all of its points. */
    async startAndStop(plot: Plot) {
      const run = await start(plot);
      for (const point of plot.stopAt ?? []) await run.reached(point);
      if (plot.stopAt?.includes('stream')) await waitFor(async () => (await run.get()).text);
      return run;
    },
    /** Resolves once the database's clock has moved on by this many short leases. */
    async leasesPass(count: number) {
      const now = async () => Number((await stack.sql('SELECT now()'))[0].now);
      const end = (await now()) + count * LEASE_MS;
      await waitFor(async () => (await now()) > end, { intervalMs: 200 });
    },
    stop: () => Promise.all([stack.stop(), model.close(), tools.close()]),
  };
}
