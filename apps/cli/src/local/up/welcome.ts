import type { AgentDefinition } from '@holdpoint/core';
import { quote } from '../../output/shell-quote';
import { getServerFilePath } from '../server-file';

export interface Welcome {
  url: string;
  /** Left out when the console needs no sign-in. */
  signInLink?: string;
  agents: Pick<AgentDefinition, 'name' | 'backend' | 'demoScript' | 'suggestions'>[];
  isDemo: boolean;
  apiPid: number;
  workerPids: number[];
  /** Where the server is announced, and whether other commands look there unprompted. */
  folder: { path: string; isDefault: boolean };
}

export function formatWelcome(facts: Welcome): string {
  const { url, signInLink, agents, isDemo, apiPid, workerPids, folder } = facts;
  const scripted = agents.filter(
    ({ backend, demoScript }) => demoScript && (isDemo || backend?.api === 'demo'),
  );
  const demo =
    scripted.length > 0
      ? [`  Demo     a script stands in for the model of ${formatAgentNames(scripted)}`]
      : [];
  const steps = [
    ...(folder.isDefault ? [] : [`export HOLDPOINT_DATA_DIR=${quote(folder.path)}`]),
    `npx holdpoint run ${agents[0]?.name ?? 'AGENT'} ${quote(agents[0]?.suggestions?.[0] ?? 'Hello')}`,
    'npx holdpoint approvals',
    'npx holdpoint approve RUN   # with the id of a run that waits',
  ];
  return [
    '',
    `Holdpoint is ready at ${url}`,
    '',
    `  Agents   ${formatAgentNames(agents) || 'none; name their files or folders after `up`'}`,
    ...demo,
    `  API      pid ${apiPid}, GraphQL at /graphql, queue dashboard at /admin/queues`,
    `  Workers  ${workerPids.map((pid) => `pid ${pid}`).join(', ') || 'none'}`,
    `  Token    in ${getServerFilePath(folder.path)}`,
    '',
    signInLink
      ? 'Open the console. This link signs you in once, within 15 minutes:'
      : 'Open the console:',
    '',
    `  ${signInLink ?? url}`,
    '',
    'Or try this in another terminal:',
    '',
    ...steps.map((step) => `  ${step}`),
    '',
    'Kill a worker at any point, and another takes over. Ctrl-C stops everything.',
  ].join('\n');
}

function formatAgentNames(agents: Welcome['agents']): string {
  return agents.map(({ name }) => name).join(', ');
}
