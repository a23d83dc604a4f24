import {
  getNamedType,
  type GraphQLField,
  type GraphQLObjectType,
  isObjectType,
  isRequiredArgument,
} from 'graphql';

/** Small, so that pages within pages stay under the limit on cost. */
const PAGE_SIZE = 8;

type Field = GraphQLField<unknown, unknown>;

/**
 * Selections on `root` that between them ask for every field of every type that it leads to.
 * @param argumentsOf What to pass to each field that needs something, by the field's name.
 */
export function everySelection(root: GraphQLObjectType, argumentsOf: Record<string, string>) {
  const call = ({ name, args, type }: Field) => {
    if (getNamedType(type).name.endsWith('Connection')) return `${name}(first: ${PAGE_SIZE})`;
    if (!args.some(isRequiredArgument)) return name;
    if (!argumentsOf[name]) throw new Error(`Give the arguments of "${name}".`);
    return `${name}(${argumentsOf[name]})`;
  };
  const leavesOf = (type: GraphQLObjectType) =>
    Object.values(type.getFields())
      .filter((field) => !('getFields' in getNamedType(field.type)))
      .map(call);

  // A map's loop also visits what is added meanwhile, so each type is reached by its shortest way.
  const ways = new Map([[root, (inner: string) => inner]]);
  const selections = [];
  for (const [type, within] of ways) {
    selections.push(...leavesOf(type).map(within));
    for (const field of Object.values(type.getFields())) {
      const target = getNamedType(field.type);
      if (!isObjectType(target)) continue;
      const further = (inner: string) => within(`${call(field)} { ${inner} }`);
      selections.push(further(['__typename', ...leavesOf(target)].join(' ')));
      if (!ways.has(target)) ways.set(target, further);
    }
  }
  return selections;
}
