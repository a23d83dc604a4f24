import {
  isJsonObject,
  parseTemplate,
  type JsonObject,
  type ToolDefinition,
  listConditionReads,
  ROLES,
  type Json,
} from '@holdpoint/core';
import { EFFECTS, explainWords, OWN_TOOLS } from '../schema/primitives';

/** With any of these, a property may be declared outside of `properties`. */
const INDIRECT = ['$ref', 'allOf', 'anyOf', 'oneOf', 'if', 'patternProperties'];

/** Each `{{args.NAME}}` that the tool's schema lacks, with the keys that lead to it in the tool. */
export function findUndeclaredArguments(tool: ToolDefinition): { keys: string[]; name: string }[] {
  if (tool.type !== 'http') return [];
  const templates = [
    { keys: ['url'], text: tool.url },
    ...Object.entries(tool.headers).map(([header, text]) => ({ keys: ['headers', header], text })),
  ];
  return templates.flatMap(({ keys, text }) =>
    listTemplateArguments(text)
      .filter((name) => !canTakeArgument(tool, name))
      .map((name) => ({ keys, name })),
  );
}

/** False only where the tool's schema is known, and lacks the argument or the field inside it. */
export function canTakeArgument(tool: ToolDefinition, ...names: string[]): boolean {
  if (tool.type === 'agent') return names[0] === 'input';
  return names.every((name, depth) => {
    const owner = findArgumentSchema(tool, names.slice(0, depth));
    if (!owner || INDIRECT.some((keyword) => keyword in owner)) return true;
    const isOpen = depth > 0 && (!owner.properties || Boolean(owner.additionalProperties));
    return isOpen || Object.hasOwn(getProperties(owner), name);
  });
}

/** Undefined where the tool does not say. */
function findArgumentSchema(tool: ToolDefinition, names: string[]): JsonObject | undefined {
  if (tool.type === 'mcp' || tool.type === 'agent') return undefined;
  return names.reduce<JsonObject | undefined>((owner, name) => {
    const schema = (owner && getProperties(owner)[name]) ?? null;
    return isJsonObject(schema) ? schema : undefined;
  }, tool.parameters);
}

function getProperties({ properties = null }: JsonObject): JsonObject {
  return isJsonObject(properties) ? properties : {};
}

export function listTemplateArguments(template: string): string[] {
  return parseTemplate(template).flatMap((part) =>
    part.kind === 'value' && part.path[0] === 'args' ? part.path.slice(1, 2) : [],
  );
}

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
