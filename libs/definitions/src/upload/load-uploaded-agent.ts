import { formatBytes, LIMITS, type AgentDefinition } from '@holdpoint/core';
import { AgentFinder } from '../find-agents';
import { loadAgent } from '../load-agent';
import {
  listKeys,
  type LoadContext,
  getSourcePart,
  getPlace,
  type Source,
  type Upload,
} from '../loading';
import { type Problem, type Problems, createFileProblem, readOrReport } from '../problems';
import { createAllowance } from '../reading/expansion';
import { findUnknownBackends } from '../unknown-names';
import { computeSchemaCost } from './upload-cost';
import { CONFIG_FILE, createUploadSource, type AgentUpload } from './uploaded-files';
import { findRedactedValues } from './redact-credentials';

/** A definition repeats what sub-agents inherit, and has its defaults filled in. */
const LARGEST_DEFINITION = 4 * LIMITS.agentFileBytes;
const LISTED_PROBLEMS = 100;

/** Each is counted over the agent and all its sub-agents. */
const MOST = { agents: 32, tools: 256, policies: 256, rules: 256, 'schema keys': 20_000 };

/**
 * Loads an organization's agent, and touches no disk. There is a definition only if there is no error.
 * Given the server's `backendNames`, it refuses an agent that names another.
 */
export function loadUploadedAgent(
  upload: { source: string; files?: unknown },
  organizationId: string,
  backendNames?: string[],
): Problems & { definition?: AgentDefinition } {
  const files = createUploadSource(upload.source, upload.files ?? {});
  if ('message' in files) return { errors: [files], warnings: [] };

  const others = (upload.files ?? {}) as AgentUpload['files'];
  const errors = findRedactedValues({ source: upload.source, files: others });
  const problems: Problems = { errors, warnings: [] };
  const loading: LoadContext = { ...problems, files, upload: new UploadLimits(organizationId) };
  const finder = new AgentFinder(loading);
  const backends = finder.findBackendsFile('.');
  if (backends)
    problems.errors.push(createFileProblem(backends, 'is the server\'s to set. Use "executor"'));
  const [found] = finder.findAt('.');
  const agent = found && loadAgent(found, loading);
  if (!agent) return toProblemLists(problems);
  if (backendNames) problems.errors.push(...findUnknownBackends(agent, backendNames));
  if (JSON.stringify(agent.definition).length > LARGEST_DEFINITION) {
    const message = `with what its sub-agents repeat, the agent is larger than ${formatBytes(LARGEST_DEFINITION)}`;
    problems.errors.push(createFileProblem(CONFIG_FILE, message));
  }
  return {
    ...toProblemLists(problems),
    ...(errors.length === 0 && { definition: agent.definition }),
  };
}

function toProblemLists({ errors, warnings }: Problems): Problems {
  return { errors: errors.slice(0, LISTED_PROBLEMS), warnings: warnings.slice(0, LISTED_PROBLEMS) };
}

/** Bounds the work that one upload causes, before any of its schemas is compiled. */
class UploadLimits implements Upload {
  readonly allowance = createAllowance();
  private readonly counts = { agents: 0, tools: 0, policies: 0, rules: 0, 'schema keys': 0 };

  constructor(readonly organizationId: string) {}

  validateUpload(agent: Source): Problem[] {
    const problems: Problems = { errors: [], warnings: [] };
    const tools = listKeys(getSourcePart(agent, 'tools'));
    const policies = [
      getSourcePart(agent, 'policies'),
      getSourcePart(agent, 'guardrails', 'policies'),
    ];
    const count = (kind: keyof typeof MOST, more: number) => {
      this.counts[kind] += more;
      if (this.counts[kind] <= MOST[kind]) return true;
      problems.errors.push({
        ...getPlace(agent),
        message: `an upload can have at most ${MOST[kind]} ${kind}`,
      });
      return false;
    };
    if (
      count('agents', 1) &&
      count('tools', tools.length) &&
      count('rules', listKeys(getSourcePart(agent, 'rules')).length) &&
      count('policies', policies.flatMap(listKeys).length)
    ) {
      const schemas = [
        getSourcePart(agent, 'output'),
        ...tools.map((name) => getSourcePart(agent, 'tools', name, 'parameters')),
      ];
      schemas.every(({ file, root }) => {
        const cost = readOrReport(problems, file, () => computeSchemaCost(root));
        return cost !== undefined && count('schema keys', cost);
      });
    }
    return problems.errors;
  }
}
