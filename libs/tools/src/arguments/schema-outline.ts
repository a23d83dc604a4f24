import { isJsonObject, type Json, type JsonObject } from '@holdpoint/core';

/** Their keys are names, which may spell any keyword. */
const NAMING = ['properties', 'patternProperties', '$defs', 'definitions'];
const LOCAL_REFERENCE = /^#\/(\$defs|definitions)\/([^/]+)$/;

/** The keywords that a schema uses, and its size with each local `$ref` written out. */
export function outlineOf(schema: JsonObject): { keywords: Set<string>; size: number } {
  const keywords = new Set<string>();
  const sizes = new Map<Json, number>();

  function sizeOf(node: Json | undefined, hasNames = false): number {
    if (typeof node !== 'object' || node === null) return 1;
    const known = sizes.get(node);
    if (known !== undefined) return known;
    // What a reference back to this node counts for.
    sizes.set(node, 1);
    let size = 1;
    for (const [key, child] of Object.entries(node)) {
      if (!hasNames) keywords.add(key);
      const inner = key === '$ref' && !hasNames ? targetOf(child, schema) : child;
      size += sizeOf(inner, !hasNames && NAMING.includes(key));
    }
    sizes.set(node, size);
    return size;
  }

  return { size: sizeOf(schema), keywords };
}

function targetOf(reference: Json, schema: JsonObject): Json | undefined {
  const [, section = '', name = ''] =
    (typeof reference === 'string' ? LOCAL_REFERENCE.exec(reference) : null) ?? [];
  const definitions = schema[section];
  return isJsonObject(definitions) ? definitions[name] : undefined;
}
