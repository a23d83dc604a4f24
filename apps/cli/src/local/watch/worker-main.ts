// A worker that loads all code before it serves, so that a later, broken edit cannot reach it.
import { loadLocalSettings } from '@holdpoint/config';
import { diskFiles, loadAgents } from '@holdpoint/definitions';
import { printable } from '../../output/printable';
import { loadApp } from '../app-entry';
import { loadCode } from './load-code';

const { agents } = loadAgents(loadLocalSettings({}).agentPaths, diskFiles);
void loadCode(agents).then((problems) => {
  if (problems.length === 0) return loadApp('worker');
  console.error(problems.map(printable).join('\n'));
  process.exit(1);
});
