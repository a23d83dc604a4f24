import { formatBytes, LIMITS, type AgentDefinition } from '@holdpoint/core';
import { AgentFinder } from '../find-agents';
import { loadAgent } from '../load-agent';
import { keysOf, type LoadContext, partOf, placeIn, type Source, type Upload } from '../loading';
import { type Problem, type Problems, problemWith, reporting } from '../problems';
import { createAllowance } from '../reading/expansion';
import { unknownBackends } from '../unknown-names';
import { schemaCost } from './upload-cost';
import { CONFIG_FILE, uploadedFolder, type AgentUpload } from './uploaded-files';
import { stillWithheld } from './withheld-values';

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
  const files = uploadedFolder(upload.source, upload.files ?? {});
  if ('message' in files) return { errors: [files], warnings: [] };

  const others = (upload.files ?? {}) as AgentUpload['files'];
  const errors = stillWithheld({ source: upload.source, files: others });
  const problems: Problems = { errors, warnings: [] };
  const loading: LoadContext = { ...problems, files, upload: new UploadLimits(organizationId) };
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

/** Bounds the work that one upload causes, before any of its schemas is compiled. */
class UploadLimits implements Upload {
  readonly allowance = createAllowance();
  private readonly counts = { agents: 0, tools: 0, policies: 0, rules: 0, 'schema keys': 0 };

  constructor(readonly organizationId: string) {}

  screen(agent: Source): Problem[] {
    const problems: Problems = { errors: [], warnings: [] };
    const tools = keysOf(partOf(agent, 'tools'));
    const policies = [partOf(agent, 'policies'), partOf(agent, 'guardrails', 'policies')];
    const count = (kind: keyof typeof MOST, more: number) => {
      this.counts[kind] += more;
      if (this.counts[kind] <= MOST[kind]) return true;
      problems.errors.push({
        ...placeIn(agent),
        message: `an upload can have at most ${MOST[kind]} ${kind}`,
      });
      return false;
    };
    if (
      count('agents', 1) &&
      count('tools', tools.length) &&
      count('rules', keysOf(partOf(agent, 'rules')).length) &&
      count('policies', policies.flatMap(keysOf).length)
    ) {
      const schemas = [
        partOf(agent, 'output'),
        ...tools.map((name) => partOf(agent, 'tools', name, 'parameters')),
      ];
      schemas.every(({ file, root }) => {
        const cost = reporting(problems, file, () => schemaCost(root));
        return cost !== undefined && count('schema keys', cost);
      });
    }
    return problems.errors;
  }
}
