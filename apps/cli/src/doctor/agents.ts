import type { LocalSettings } from '@holdpoint/config';
import type { AgentDefinition, BackendDefinition } from '@holdpoint/core';
import { diskFiles, formatProblem, loadAgents } from '@holdpoint/definitions';
import { findBackendFault } from '@holdpoint/models';
import { count } from '../output/quantities';
import { type Finding, collectFindings } from './finding';

const agents = collectFindings('agents');
const backends = collectFindings('backends');

export function checkAgentsAndBackends(paths: string[], settings: LocalSettings): Finding[] {
  if (paths.length === 0) {
    const fix = 'Name their files or folders after `doctor`, or set HOLDPOINT_AGENTS.';
    return [backends.skipped('No agents were named.', fix)];
  }
  const loaded = loadAgents(paths, diskFiles);
  const definitions = loaded.agents.map(({ definition }) => definition);
  return [
    ...loaded.errors.map((error) => agents.failed(formatProblem(error), 'Correct the file.')),
    ...loaded.warnings.map((warning) => agents.warning(formatProblem(warning))),
    ...(definitions.length > 0 ? [agents.ok(`${count(definitions.length, 'agent')} loaded.`)] : []),
    ...loaded.backends.map(({ name, backend }) =>
      checkBackend(`Backend ${name}`, backend, settings),
    ),
    ...definitions.flatMap((agent) => checkModelOf(agent, loaded.backends.length > 0, settings)),
  ];
}

function checkModelOf(
  { name, backend, demoScript }: AgentDefinition,
  hasSharedBackends: boolean,
  settings: LocalSettings,
): Finding | [] {
  const subject = `Agent ${name}`;
  if (settings.backend === 'demo' && demoScript) {
    return checkBackend(subject, { api: 'demo', script: demoScript }, settings);
  }
  if (backend) return checkBackend(subject, backend, settings);
  if (hasSharedBackends) return [];
  return backends.failed(
    `${subject} has no model.`,
    'Give it executor.model, or add backends.yaml.',
  );
}

function checkBackend(subject: string, backend: BackendDefinition, settings: LocalSettings) {
  if (backend.api === 'demo') return backends.ok(`${subject} plays its demo script.`);
  const fault = findBackendFault(backend, settings);
  if (!fault) return backends.ok(`${subject} is set up for ${backend.model}. No request was sent.`);
  const message = `${subject}: ${fault}.`;
  const fix = "Set it in .env or in the workers' environment.";
  return backend.keyName
    ? backends.warning(message, `${fix} Or store the secret ${backend.keyName}.`)
    : backends.failed(message, fix);
}
