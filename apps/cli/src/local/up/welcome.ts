import { serverFile } from '../server-file';

export interface Welcome {
  url: string;
  agents: string[];
  isDemo: boolean;
  apiPid: number;
  workerPids: number[];
  /** Where the server is announced, and whether other commands look there unprompted. */
  folder: { path: string; isDefault: boolean };
  /** A message that the first agent can act on. */
  suggestion: string;
}

export function welcome(facts: Welcome): string {
  const { url, agents, isDemo, apiPid, workerPids, folder, suggestion } = facts;
  const demo = isDemo ? ' (demo scripts stand in for a model)' : '';
  const steps = [
    ...(folder.isDefault ? [] : [`export HOLDPOINT_DATA_DIR=${quote(folder.path)}`]),
    `npx holdpoint run ${agents[0] ?? 'AGENT'} ${quote(suggestion)}`,
    'npx holdpoint approvals',
    'npx holdpoint approve RUN   # with the id of a run that waits',
  ];
  return [
    '',
    `Holdpoint is ready at ${url}`,
    '',
    `  Agents   ${agents.join(', ') || 'none; name their files or folders after `up`'}${demo}`,
    `  API      pid ${apiPid}, GraphQL at /graphql`,
    `  Workers  ${workerPids.map((pid) => `pid ${pid}`).join(', ') || 'none'}`,
    `  Token    in ${serverFile(folder.path)}`,
    '',
    'Try this in another terminal:',
    '',
    ...steps.map((step) => `  ${step}`),
    '',
    'Kill a worker at any point, and another takes over. Ctrl-C stops everything.',
  ].join('\n');
}

function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
