import { RunStore } from '@holdpoint/run-store';
import { DependencyWatcher } from '../../../apps/worker/src/agents/dependency-watcher';
import { waitFor } from '../../support/wait-for';
import { openWorkbench } from './workbench';

const SUSPEND = `
  UPDATE runs SET status = 'SUSPENDED', suspension = 'MISSING_TOOLS', worker_id = NULL, sub_agents = $2
  WHERE id = $1`;

let bench;
beforeAll(async () => {
  bench = await openWorkbench();
});
afterAll(() => bench.close());

test('a suspended run resumes only when the sub-agents that it recorded are ready', async () => {
  for (const subAgents of [{ helper: 'whole' }, { helper: 'broken' }, null]) {
    await bench.database.query(SUSPEND, [(await bench.addRunningRun()).id, subAgents]);
  }
  const load = async ({ subAgents }) => ({
    kind: subAgents?.helper === 'broken' ? 'missing' : 'ready',
  });
  const runs = bench.app.get(RunStore);
  await new DependencyWatcher(runs, { load }).recheckDependencies();

  await waitFor(async () => (await runs.findDependencyGroups()).length <= 1);
  expect(await runs.findDependencyGroups()).toMatchObject([{ subAgents: { helper: 'broken' } }]);
});
