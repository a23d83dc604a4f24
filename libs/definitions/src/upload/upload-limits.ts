import { keysOf, partOf, placeIn, type Source, type Upload } from '../loading';
import { reporting, type Problem, type Problems } from '../problems';
import { fullAllowance } from '../reading/expansion';
import { schemaCost } from './schema-cost';

/** Each is counted over the agent and all its sub-agents. */
const MOST = { agents: 32, tools: 256, policies: 256, rules: 256, 'schema keys': 20_000 };

/** Bounds the work that one upload causes, before any of its schemas is compiled. */
export class UploadLimits implements Upload {
  readonly allowance = fullAllowance();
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
