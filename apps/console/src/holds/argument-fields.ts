export type JsonRecord = Record<string, unknown>;

interface Placed {
  /** Unique in the form, whatever characters the keys have. */
  id: string;
  name: string;
  description?: string;
  isRequired: boolean;
  /** Undefined where the call leaves it out. */
  value: unknown;
}

export type InputField = Placed &
  ({ kind: 'text' | 'number' | 'json' } | { kind: 'choice'; choices: unknown[] });

export type ArgumentField = InputField | (Placed & { kind: 'group'; fields: ArgumentField[] });

export function isRecord(value: unknown): value is JsonRecord {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function getOwnProperty(record: unknown, key: string): unknown {
  return isRecord(record) && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** A field for each argument that the call has, then for each other one that the schema names. */
export function listArgumentFields(
  schema: unknown,
  args: unknown,
  path: string[] = [],
): ArgumentField[] {
  const properties = getOwnProperty(schema, 'properties');
  const required = getOwnProperty(schema, 'required');
  const names = new Set([args, properties].filter(isRecord).flatMap((each) => Object.keys(each)));

  return [...names].map((name): ArgumentField => {
    const property = getOwnProperty(properties, name);
    const value = getOwnProperty(args, name);
    const placed = {
      id: JSON.stringify([...path, name]),
      name,
      description: toText(getOwnProperty(property, 'description')),
      isRequired: Array.isArray(required) && required.includes(name),
      value,
    };
    const choices = getOwnProperty(property, 'enum');
    if (Array.isArray(choices)) return { ...placed, kind: 'choice', choices };

    switch (inferType(property, value)) {
      case 'string':
        return { ...placed, kind: 'text' };
      case 'number':
      case 'integer':
        return { ...placed, kind: 'number' };
      case 'boolean':
        return { ...placed, kind: 'choice', choices: [true, false] };
      case 'object': {
        const fields = listArgumentFields(property, value, [...path, name]);
        return fields.length > 0
          ? { ...placed, kind: 'group', fields }
          : { ...placed, kind: 'json' };
      }
      default:
        return { ...placed, kind: 'json' };
    }
  });
}

/** A value that is there has met the schema, so its own type also settles a `$ref` or a union. */
function inferType(schema: unknown, value: unknown): unknown {
  if (value === undefined) return getOwnProperty(schema, 'type');
  return value === null || Array.isArray(value) ? undefined : typeof value;
}

function toText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
