import { isJsonObject, parseTemplate, type ToolDefinition } from '@holdpoint/core';

/** With any of these, a property may be declared outside of `properties`. */
const INDIRECT = ['$ref', 'allOf', 'anyOf', 'oneOf', 'if', 'patternProperties'];

/** Each `{{args.NAME}}` that the tool's schema lacks, with the keys that lead to it in the tool. */
export function undeclaredArguments(tool: ToolDefinition): { keys: string[]; name: string }[] {
  if (tool.type !== 'http') return [];
  const templates = [
    { keys: ['url'], text: tool.url },
    ...Object.entries(tool.headers).map(([header, text]) => ({ keys: ['headers', header], text })),
  ];
  return templates.flatMap(({ keys, text }) =>
    argumentsIn(text)
      .filter((name) => !mayTake(tool, name))
      .map((name) => ({ keys, name })),
  );
}

/** False only where the tool's schema is known, and lacks the argument. */
export function mayTake(tool: ToolDefinition, name: string): boolean {
  if (tool.type === 'mcp') return true;
  if (tool.type === 'agent') return name === 'input';
  if (INDIRECT.some((keyword) => keyword in tool.parameters)) return true;
  const { properties = null } = tool.parameters;
  return isJsonObject(properties) && Object.hasOwn(properties, name);
}

export function argumentsIn(template: string): string[] {
  return parseTemplate(template).flatMap((part) =>
    part.kind === 'value' && part.path[0] === 'args' ? part.path.slice(1, 2) : [],
  );
}
