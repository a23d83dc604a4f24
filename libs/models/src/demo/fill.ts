import { isJsonObject, type Json, type JsonObject, templateValue } from '@holdpoint/core';

export function fillText(template: string, scope: JsonObject): string {
  return template.replace(/\{\{([^{}]*)\}\}/g, (_whole, paths: string) => {
    const values = paths.split('|').map((path) => templateValue(scope, path.trim().split('.')));
    return values.find(Boolean) ?? '';
  });
}

/** Captures are text, so the tool's schema says which of them are numbers or booleans. */
export function fillArgument(template: Json, schema: Json | undefined, scope: JsonObject): Json {
  const { type, items, properties } = fieldsOf(schema);
  if (Array.isArray(template)) return template.map((item) => fillArgument(item, items, scope));
  if (isJsonObject(template)) {
    const entries = Object.entries(template).map(
      ([key, inner]) => [key, fillArgument(inner, fieldsOf(properties)[key], scope)] as const,
    );
    return Object.fromEntries(entries.filter(([, value]) => value !== ''));
  }
  if (typeof template !== 'string') return template;

  const text = fillText(template, scope);
  const types = [type].flat();
  const isNumeric = types.includes('number') || types.includes('integer');
  if (isNumeric && /^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  if (types.includes('boolean') && /^(true|false)$/.test(text)) return text === 'true';
  return text;
}

function fieldsOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}
