import { randomUUID } from 'node:crypto';
import type { JsonObject, ModelRequest, Person } from '@holdpoint/core';
import { type CrashPoint, planCrash } from './crashes';
import { type AgentSource, load } from './load';
import { MemoryRun } from './memory-run';
import { personOf } from './people';
import { prepareAgent, type Setting } from './prepare-agent';
import { scriptedModel } from './scripted-model';
import { TestRun, work } from './test-run';

export interface RunOptions extends Setting {
  message: string;
  /** Who starts the run. A member by default. */
  user?: Partial<Person>;
  context?: JsonObject;
  /** The worker dies there, once, and another takes over. */
  crash?: CrashPoint;
}

/** Starts a run in memory, and resolves when it has finished or waits for a person. */
export async function runAgent(source: AgentSource, options: RunOptions): Promise<TestRun> {
  const { message, user, context, crash } = options;
  const loaded = load(source);
  const requests: ModelRequest[] = [];
  const model = scriptedModel(options.model, () => run.state.steps.length, requests);
  const run: MemoryRun = new MemoryRun(
    { ...(await prepareAgent(loaded, options)), model },
    {
      type: 'started',
      agent: { name: loaded.definition.name, version: 'test' },
      model: 'scripted',
      conversationId: randomUUID(),
      turn: 1,
      user: personOf(user),
      message,
      context,
    },
  );
  run.id = randomUUID();
  run.now = Date.now();
  const hasCrashed = crash ? planCrash(run, crash) : () => false;
  await work(run);
  return new TestRun(run, requests, hasCrashed);
}
