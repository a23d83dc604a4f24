// A worker that loads all code before it serves, so that a later, broken edit cannot reach it.
import { loadLocalSettings } from '@holdpoint/config';
import { diskFiles, loadAgents } from '@holdpoint/definitions';
import { toPrintable } from '../../output/printable';
import { loadApp } from '../app-entry';
import { loadCode } from './load-code';

const { agents } = loadAgents(loadLocalSettings({}).agentPaths, diskFiles);
void loadCode(agents).then((problems) => {
  for (const problem of problems) console.error(toPrintable(problem));
  if (problems.length > 0) process.exit(1);
  loadApp('worker');
});
