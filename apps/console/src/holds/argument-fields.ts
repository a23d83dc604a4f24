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

/** What was typed, by the field's id. A field that is not in it keeps its value exactly. */
export type Typed = ReadonlyMap<string, string>;

export interface Change {
  path: string[];
  before: unknown;
  after: unknown;
}

type Reading = { value: unknown } | { problem: string };

const DECIMAL = /^-?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

function isRecord(value: unknown): value is JsonRecord {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function getOwnProperty(record: unknown, key: string): unknown {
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
    const description = getOwnProperty(property, 'description');
    const placed = {
      id: JSON.stringify([...path, name]),
      name,
      description: typeof description === 'string' ? description : undefined,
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

export function getInitialText({ kind, value }: InputField): string {
  if (value === undefined) return '';
  if (kind === 'text' && typeof value === 'string') return value;
  return JSON.stringify(value, null, kind === 'json' ? 2 : undefined);
}

export function buildEditedArguments(fields: ArgumentField[], typed: Typed) {
  const problems = new Map<string, string>();

  function getFieldValue(field: ArgumentField): unknown {
    if (field.kind === 'group') {
      const group = recordOf(field.fields);
      return field.value === undefined && Object.keys(group).length === 0 ? undefined : group;
    }
    const text = typed.get(field.id);
    if (text === undefined || text === getInitialText(field)) return field.value;
    const reading = read(field, text);
    if ('value' in reading) return reading.value;
    problems.set(field.id, reading.problem);
    return field.value;
  }

  function recordOf(members: ArgumentField[]): JsonRecord {
    const entries = members.map((field) => [field.name, getFieldValue(field)] as const);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  return { edited: recordOf(fields), problems };
}

function read({ kind, isRequired }: InputField, text: string): Reading {
  if (kind === 'text') return { value: text === '' && !isRequired ? undefined : text };
  if (text.trim() === '')
    return isRequired ? { problem: 'This is required.' } : { value: undefined };
  return kind === 'number' ? readNumber(text.trim()) : readJson(text);
}

function readNumber(text: string): Reading {
  if (!DECIMAL.test(text)) return { problem: 'Write a number with no commas, such as 1250.50.' };
  return checkSendable(Number(text));
}

function readJson(text: string): Reading {
  try {
    return checkSendable(JSON.parse(text));
  } catch {
    return { problem: 'This is not valid JSON. Check its quotes, commas and brackets.' };
  }
}

/** A larger number has been rounded, and one that overflowed would be sent as null. */
function checkSendable(value: unknown): Reading {
  return hasHugeNumber(value)
    ? { problem: 'A number here is too large to be sent exactly.' }
    : { value };
}

function hasHugeNumber(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return value instanceof Object && Object.values(value).some(hasHugeNumber);
}

export function listChanges(before: unknown, after: unknown, path: string[] = []): Change[] {
  if (isRecord(before) && isRecord(after)) {
    const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
    return [...keys].flatMap((key) =>
      listChanges(getOwnProperty(before, key), getOwnProperty(after, key), [...path, key]),
    );
  }
  return JSON.stringify(before) === JSON.stringify(after) ? [] : [{ path, before, after }];
}
