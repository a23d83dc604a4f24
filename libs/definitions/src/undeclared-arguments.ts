import { isJsonObject, parseTemplate, type ToolDefinition } from '@holdpoint/core';

/** With any of these, a property may be declared outside of `properties`. */
const INDIRECT = ['$ref', 'allOf', 'anyOf', 'oneOf', 'if', 'patternProperties'];

/** Each `{{args.NAME}}` that the tool's schema lacks, with the keys that lead to it in the tool. */
export function undeclaredArguments(tool: ToolDefinition): { keys: string[]; name: string }[] {
  if (tool.type !== 'http' || INDIRECT.some((keyword) => keyword in tool.parameters)) return [];
  const { properties = null } = tool.parameters;
  const declared = isJsonObject(properties) ? Object.keys(properties) : [];
  const templates = [
    { keys: ['url'], text: tool.url },
    ...Object.entries(tool.headers).map(([header, text]) => ({ keys: ['headers', header], text })),
  ];
  return templates.flatMap(({ keys, text }) =>
    argumentsIn(text)
      .filter((name) => !declared.includes(name))
      .map((name) => ({ keys, name })),
  );
}

function argumentsIn(template: string): string[] {
  return parseTemplate(template).flatMap((part) =>
    part.kind === 'value' && part.path[0] === 'args' ? part.path.slice(1, 2) : [],
  );
}
