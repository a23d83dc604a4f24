import { randomUUID } from 'node:crypto';
import type { JsonObject, ModelRequest, Person } from '@holdpoint/core';
import { type CrashPoint, planCrash } from './crashes';
import { type AgentSource, load } from './load';
import { MemoryRun } from './memory-run';
import { toPerson } from './people';
import { prepareAgent, type Setting } from './prepare-agent';
import { createScriptedModel } from './scripted-model';
import { TestRun, runWorkers } from './test-run';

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
  const model = createScriptedModel(options.model, () => run.state.steps.length, requests);
  const run: MemoryRun = new MemoryRun(
    { ...(await prepareAgent(loaded, options)), model },
    {
      type: 'started',
      agent: { name: loaded.definition.name, version: 'test' },
      model: 'scripted',
      conversationId: randomUUID(),
      turn: 1,
      user: toPerson(user),
      message,
      context,
    },
  );
  run.id = randomUUID();
  run.now = Date.now();
  const hasCrashed = crash ? planCrash(run, crash) : () => false;
  await runWorkers(run);
  return new TestRun(run, requests, hasCrashed);
}
