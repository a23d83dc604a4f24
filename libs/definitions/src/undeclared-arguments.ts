import { isJsonObject, parseTemplate, type JsonObject, type ToolDefinition } from '@holdpoint/core';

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
export function findArgumentSchema(tool: ToolDefinition, names: string[]): JsonObject | undefined {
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
