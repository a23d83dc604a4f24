import { formatBytes, LIMITS, type AgentDefinition } from '@holdpoint/core';
import { AgentFinder } from '../find-agents';
import { loadAgent } from '../load-agent';
import type { Loading } from '../loading';
import { problemWith, type Problems } from '../problems';
import { unknownBackends } from '../unknown-names';
import { UploadLimits } from './upload-limits';
import { CONFIG_FILE, uploadedFolder, type AgentUpload } from './uploaded-files';
import { stillWithheld } from './withheld-values';

/** A definition repeats what sub-agents inherit, and has its defaults filled in. */
const LARGEST_DEFINITION = 4 * LIMITS.agentFileBytes;
const LISTED_PROBLEMS = 100;

/**
 * Loads an organization's agent, and touches no disk. There is a definition only if there is no error.
 * Given the server's `backendNames`, it refuses an agent that names another.
 */
export function loadUploadedAgent(
  upload: { source: string; files?: unknown },
  organizationId: string,
  backendNames?: string[],
): Problems & { definition?: AgentDefinition } {
  const files = uploadedFolder(upload.source, upload.files ?? {});
  if ('message' in files) return { errors: [files], warnings: [] };

  const others = (upload.files ?? {}) as AgentUpload['files'];
  const errors = stillWithheld({ source: upload.source, files: others });
  const problems: Problems = { errors, warnings: [] };
  const loading: Loading = { ...problems, files, upload: new UploadLimits(organizationId) };
  const finder = new AgentFinder(loading);
  const backends = finder.backendsFileAt('.');
  if (backends)
    problems.errors.push(problemWith(backends, 'is the server\'s to set. Use "executor"'));
  const [found] = finder.at('.');
  const agent = found && loadAgent(found, loading);
  if (!agent) return listed(problems);
  if (backendNames) problems.errors.push(...unknownBackends(agent, backendNames));
  if (JSON.stringify(agent.definition).length > LARGEST_DEFINITION) {
    const message = `with what its sub-agents repeat, the agent is larger than ${formatBytes(LARGEST_DEFINITION)}`;
    problems.errors.push(problemWith(CONFIG_FILE, message));
  }
  return { ...listed(problems), ...(errors.length === 0 && { definition: agent.definition }) };
}

function listed({ errors, warnings }: Problems): Problems {
  return { errors: errors.slice(0, LISTED_PROBLEMS), warnings: warnings.slice(0, LISTED_PROBLEMS) };
}
