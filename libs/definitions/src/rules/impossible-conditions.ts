import {
  listConditionReads,
  ROLES,
  type Json,
  type JsonObject,
  type ToolDefinition,
} from '@holdpoint/core';
import { EFFECTS, explainWords, OWN_TOOLS } from '../schema/primitives';
import { canTakeArgument, findArgumentSchema } from '../undeclared-arguments';

const WORDS = new Map<string, readonly string[]>([
  ['user.role', ROLES],
  ['tool.effect', EFFECTS],
]);

/** A comparison with a value that cannot occur is valid CEL, and would let every call through. */
export function findComparisonFault(when: string): string | undefined {
  for (const { path, value } of listConditionReads(when).comparisons) {
    const field = path.join('.');
    const words = WORDS.get(field);
    if (words && !words.includes(String(value))) {
      return `what it compares ${field} with ${explainWords(words)}, in that letter case`;
    }
    if (field === 'user.email' && typeof value === 'string' && value !== value.toLowerCase()) {
      return 'what it compares user.email with must be in lower case';
    }
  }
  return undefined;
}

/** The same for what only the agent's tools can tell. */
export function findImpossibleComparisons(when: string, tools: ToolDefinition[]): string[] {
  return listConditionReads(when).comparisons.flatMap(({ path: [root, ...names], value }) => {
    if (root === 'tool' && names[0] === 'name' && !canBeToolName(tools, String(value))) {
      return '"when" compares tool.name with a name that no tool of this rule has';
    }
    if (root !== 'args') return [];
    const takers = tools.filter((tool) => canTakeArgument(tool, ...names));
    const isPossible = takers.some((tool) =>
      isAllowedBySchema(findArgumentSchema(tool, names), value),
    );
    return takers.length === 0 || isPossible
      ? []
      : `"when" compares args.${names.join('.')} with a value that its "type" or "enum" rules out`;
  });
}

function canBeToolName(tools: ToolDefinition[], typed: string): boolean {
  return (
    OWN_TOOLS.includes(typed) ||
    tools.some(({ type, name }) =>
      type === 'mcp' ? typed.startsWith(`${name}__`) : typed === name,
    )
  );
}

function isAllowedBySchema(schema: JsonObject | undefined, value: Json): boolean {
  if (!schema) return true;
  if (Array.isArray(schema.enum)) return schema.enum.includes(value);
  const types = [schema.type ?? typeof value].flat();
  return types.some((type) => (type === 'integer' ? 'number' : type) === typeof value);
}
